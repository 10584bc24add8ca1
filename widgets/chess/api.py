from django.http import HttpResponse
from django.utils.http import content_disposition_header
from ninja import File, Form, Router, UploadedFile

from widgets import NotFound
from widgets.toolkit import Request, in_batches

from . import library

router = Router(tags=["Chess"], by_alias=True)


@router.post("/chess/import", response=library.Imported, url_name="chess_import")
def import_games(request: Request, file: File[UploadedFile], encoding: Form[str] = "") -> library.Imported:
    """Import a PGN or FEN file. `ids` are its games in order, and `skipped` names the others."""
    library.require_size(file.size or 0)
    return library.take_in_file(request.auth.pk, file.read(), encoding)


@router.get("/chess/export", url_name="chess_export")
def export_games(request: Request, game: int | None = None) -> HttpResponse:
    """One game as PGN, or all of them."""
    games = library.games_of(request.auth.pk)
    if game is not None and not (games := games.filter(pk=game)).exists():
        raise NotFound("That game no longer exists, or is not yours.")
    disposition = content_disposition_header(True, f"game-{game}.pgn" if game else "games.pgn")
    return HttpResponse(
        library.as_pgn(in_batches(games)),
        "application/x-chess-pgn; charset=utf-8",
        headers={"Content-Disposition": disposition},
    )
