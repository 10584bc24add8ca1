"""A user's past and imported games."""

import hashlib
import re
from collections.abc import Iterable
from dataclasses import dataclass
from itertools import islice
from typing import Any

from django.db.models import Q, QuerySet
from django.utils import timezone

from uistate.conf import options
from uistate.errors import TooLarge
from uistate.paging import in_batches
from widgets import Refused

from . import pgn, play, rules
from .models import Game

FEN = re.compile(r"\s*+[^\s/\[]*+(?:/[^\s/]*+){3,}+(?:[ \t]++\S++){0,8}+\s*+")
SEARCHED_TAGS = ("White", "Black", "Event", "Site", "Date", "ECO")


@dataclass(frozen=True)
class Imported:
    ids: list[int]
    message: str


def require_size(size: int) -> None:
    if size > (limit := options().MAX_PGN_BYTES):
        raise TooLarge(f"That is over the limit of {limit:,} bytes. Import it in parts.")


def take_in(user_id: Any, text: str) -> Imported:
    """Import a FEN, or every game of a PGN, and put the first on the board. One fault refuses it all."""
    require_size(len(text))
    if "\0" in text:
        raise Refused("That is not PGN or FEN text: it holds binary data.")
    if FEN.fullmatch(text):
        return Imported([play.begin(user_id, rules.read_position(text)).pk], "Position set up.")
    games = list(islice(pgn.read(text), options().MAX_CHESS_GAMES + 1))
    if not games:
        raise Refused("There is no game in that. Give a PGN or a FEN.")
    return _keep(user_id, games)


def _keep(user_id: Any, games: list[Game]) -> Imported:
    now = timezone.now()
    for game in games:
        content = (sorted(game.tags.items()), game.moves, game.notes, game.result)
        game.user_id, game.updated_at = user_id, now
        game.digest = hashlib.sha256(repr(content).encode()).hexdigest()
    with play.seated(user_id) as seat:
        known = dict(games_of(user_id).exclude(digest="").values_list("digest", "pk"))
        new = [game for game in games if game.digest not in known]
        play.require_room(user_id, len(new))
        Game.objects.bulk_create(new, batch_size=200)
        ids = [game.pk or known[game.digest] for game in games]
        seat.game_id = ids[0]
    skipped = f" Skipped {len(games) - len(new):,} that you already have." if len(new) < len(games) else ""
    return Imported(ids, f"Imported {len(new):,} game{'s' * (len(new) != 1)}.{skipped}")


def games_of(user_id: Any, query: str = "") -> QuerySet[Game]:
    games = Game.objects.filter(user_id=user_id).order_by("-updated_at", "pk")
    for word in query.split()[:8]:
        found = Q(*((f"tags__{tag}__icontains", word) for tag in SEARCHED_TAGS), _connector=Q.OR)
        games = games.filter(found | ~Q(computer="") if word.lower() in "computer" else found)
    return games


def reopen(user_id: Any, game_id: int) -> None:
    with play.seated(user_id) as seat:
        seat.game = games_of(user_id).get(pk=game_id)


def delete(user_id: Any, game_id: int) -> None:
    with play.seated(user_id):
        games_of(user_id).get(pk=game_id).delete()


def as_pgn(games: Iterable[Game]) -> str:
    return "\n".join(map(pgn.write, games))


def export_account(user: Any, **kwargs: Any) -> dict[str, str]:
    return {"chess.pgn": as_pgn(in_batches(games_of(user.pk)))}
