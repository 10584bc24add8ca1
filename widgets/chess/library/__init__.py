"""A user's past and imported games."""

import re
from collections.abc import Iterable
from itertools import islice

from django.db.models import Q, QuerySet
from django.utils import timezone

from widgets import Refused, TooLarge
from widgets.toolkit import Camel, UserId, counted, decoding, rereading

from ..models import Game
from ..options import options
from ..playing import play, rules
from . import pgn, twins

FEN = re.compile(r"\s*+[^\s/\[]*+(?:/[^\s/]*+){3,}+(?:[ \t]++\S++){0,8}+\s*+")
SEARCHED_TAGS = ("White", "Black", "Event", "Site", "Date", "ECO")
MAX_SEARCHED_WORDS = 8
MAX_NAMED_SKIPS = 5


class Imported(Camel):
    ids: list[int]
    message: str
    skipped: list[str] = []
    readings: list[decoding.Reading] = []


def require_size(size: int) -> None:
    if size > (limit := options().MAX_PGN_BYTES):
        raise TooLarge(f"That is over the limit of {limit:,} bytes. Import it in parts.")


def take_in(user_id: UserId, text: str) -> Imported:
    return take_in_file(user_id, text.encode())


def take_in_file(user_id: UserId, data: bytes, encoding: str = "") -> Imported:
    """Import a FEN, or the games of a PGN that can be played through, and put the first on the board."""
    require_size(len(data))
    source = decoding.decode(data, encoding)
    reading = decoding.reading([source])
    with decoding.explaining(reading):
        if FEN.fullmatch(source.text):
            game = play.begin(user_id, rules.read_position(source.text))
            return Imported(ids=[game.pk], message="Position set up.")
        games, skipped, title = _read(source.text)
    with play.seated(user_id) as seat:
        stored = twins.with_same_moves(user_id, games)
        if earlier := rereading.chosen_before(source, map(twins.texts, games), map(twins.texts, stored)):
            return take_in_file(user_id, data, earlier)
        ids, parts = _keep(user_id, games, stored, source)
        seat.game_id = ids[0]
    if skipped:
        parts.append(f"Skipped {counted(len(skipped), 'game')} that cannot be read. {_named(skipped)}")
    if title:
        lines = title.count("\n") + 1
        start = rules.quoted(" ".join(title.split()))
        parts.append(f"Left out {counted(lines, 'line')} above the first tag: {start}.")
    if reading:
        parts.append(reading.message)
    return Imported(ids=ids, message=" ".join(parts), skipped=skipped, readings=[reading] if reading else [])


def _read(text: str) -> tuple[list[Game], list[str], str]:
    """The games that can be played through, why each of the others cannot, and the title."""
    if "\0" in text:
        raise Refused("That is not PGN or FEN text: it holds binary data.")
    limit = options().MAX_CHESS_GAMES
    # Enough for a title and one game too many.
    found = list(islice(pgn.read(text), limit + 2))
    games = [game for game in found if isinstance(game, Game)]
    skipped = [game.reason for game in found if isinstance(game, pgn.Skipped)]
    title = "".join(piece.text for piece in found if isinstance(piece, pgn.Title))
    if len(games) + len(skipped) > limit:
        raise TooLarge(f"You can keep at most {limit:,} games, and that holds more.")
    if not games:
        raise Refused(_named(skipped) or "There is no game in that. Give a PGN or a FEN.")
    return games, skipped, title


def _named(skipped: list[str]) -> str:
    named = " ".join(skipped[:MAX_NAMED_SKIPS])
    if len(skipped) > MAX_NAMED_SKIPS:
        return f"{named} And {len(skipped) - MAX_NAMED_SKIPS:,} more."
    return named


def _keep(
    user_id: UserId, games: list[Game], stored: list[Game], source: decoding.Decoded
) -> tuple[list[int], list[str]]:
    """The games' ids, and sentences that say what became of them."""
    now = timezone.now()
    for game in games:
        game.user_id, game.updated_at, game.digest = user_id, now, twins.digest(game)
    known = twins.known(games, stored)
    corrected = twins.correct(games, stored, known, source) if source.chosen else 0
    new = [game for game in games if not game.pk and game.digest not in known]
    play.require_room(user_id, len(new))
    Game.objects.bulk_create(new, batch_size=200)
    parts = [f"Imported {counted(len(new), 'game')}."] if new or not corrected else []
    if corrected:
        parts.append(f"Corrected the letters of {counted(corrected, 'game')}.")
    if had := len(games) - len(new) - corrected:
        parts.append(f"Skipped {had:,} that you already have.")
    return [game.pk or known[game.digest] for game in games], parts


def games_of(user_id: UserId, query: str = "") -> QuerySet[Game]:
    games = Game.objects.filter(user_id=user_id).order_by("-updated_at", "pk")
    for word in query.split()[:MAX_SEARCHED_WORDS]:
        found = Q(*((f"tags__{tag}__icontains", word) for tag in SEARCHED_TAGS), _connector=Q.OR)
        if word.lower() in "computer":
            found |= ~Q(computer="")
        games = games.filter(found)
    return games


def reopen(user_id: UserId, game_id: int) -> None:
    with play.seated(user_id) as seat:
        seat.game = games_of(user_id).get(pk=game_id)


def delete(user_id: UserId, game_id: int) -> None:
    with play.seated(user_id) as seat:
        games_of(user_id).get(pk=game_id).discard()
        if seat.game_id == game_id:
            seat.game = None


def restore(user_id: UserId, game_id: int) -> None:
    with play.seated(user_id) as seat:
        seat.game = game = Game.deleted().get(user_id=user_id, pk=game_id)
        play.require_room(user_id, 1)
        game.restore()


def as_pgn(games: Iterable[Game]) -> str:
    return "\n".join(map(pgn.write, games))
