"""A user's past and imported games."""

import hashlib
import re
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from itertools import islice
from typing import Any

from django.db.models import Q, QuerySet
from django.template.defaultfilters import pluralize
from django.utils import timezone

from widgets import Refused, TooLarge
from widgets.toolkit import decoding, in_batches

from ..models import Game
from ..options import options
from ..playing import play, rules
from . import pgn

FEN = re.compile(r"\s*+[^\s/\[]*+(?:/[^\s/]*+){3,}+(?:[ \t]++\S++){0,8}+\s*+")
SEARCHED_TAGS = ("White", "Black", "Event", "Site", "Date", "ECO")
MAX_NAMED_SKIPS = 5


@dataclass(frozen=True)
class Imported:
    ids: list[int]
    message: str
    skipped: list[str] = field(default_factory=list)
    readings: list[decoding.Reading] = field(default_factory=list)


def require_size(size: int) -> None:
    if size > (limit := options().MAX_PGN_BYTES):
        raise TooLarge(f"That is over the limit of {limit:,} bytes. Import it in parts.")


def take_in_file(user_id: Any, data: bytes, encoding: str = "") -> Imported:
    source = decoding.decode(data, encoding)
    reading = decoding.reading([source])
    with decoding.explaining(reading):
        imported = take_in(user_id, source.text, source)
    if not reading:
        return imported
    return replace(imported, message=f"{imported.message} {reading.message}", readings=[reading])


def take_in(user_id: Any, text: str, source: decoding.Decoded | None = None) -> Imported:
    """Import a FEN, or the games of a PGN that can be played through, and put the first on the board."""
    require_size(len(text))
    if "\0" in text:
        raise Refused("That is not PGN or FEN text: it holds binary data.")
    if FEN.fullmatch(text):
        return Imported([play.begin(user_id, rules.read_position(text)).pk], "Position set up.")
    limit = options().MAX_CHESS_GAMES
    found = list(islice(pgn.read(text), limit + 1))
    if len(found) > limit:
        raise TooLarge(f"You can keep at most {limit:,} games, and that holds more.")
    games = [game for game in found if isinstance(game, Game)]
    skipped = [game.reason for game in found if isinstance(game, pgn.Skipped)]
    if not games:
        raise Refused(_named(skipped) or "There is no game in that. Give a PGN or a FEN.")
    imported = _keep(user_id, games, source)
    if not skipped:
        return imported
    message = f"{imported.message} Skipped {_games(len(skipped))} that cannot be read. {_named(skipped)}"
    return replace(imported, message=message, skipped=skipped)


def _games(count: int) -> str:
    return f"{count:,} game{pluralize(count)}"


def _named(skipped: list[str]) -> str:
    named = " ".join(skipped[:MAX_NAMED_SKIPS])
    if len(skipped) > MAX_NAMED_SKIPS:
        return f"{named} And {len(skipped) - MAX_NAMED_SKIPS:,} more."
    return named


def _words(game: Game) -> str:
    """In an order that does not depend on how the database keeps JSON."""
    return "\n".join(text for texts in (game.tags, game.notes) for _, text in sorted(texts.items()))


def _read_otherwise(user_id: Any, games: list[Game], encoding: str) -> list[tuple[Game, Game]]:
    """Pairs of a game and its stored twin: the same bytes, imported in another encoding and not played on."""
    stored = defaultdict(list)
    for twin in games_of(user_id).exclude(digest="").only("start", "moves", "tags", "notes"):
        stored[twin.start, tuple(twin.moves), _words(twin)].append(twin)
    pairs = []
    for game in games:
        for words in decoding.misreadings(_words(game), encoding):
            if twins := stored.get((game.start, tuple(game.moves), words)):
                pairs.append((game, twins.pop()))
                break
    return pairs


def _adopt_twins(user_id: Any, games: list[Game], known: dict[str, int], source: decoding.Decoded) -> int:
    """Give games the rows of their twins, which a chosen encoding also corrects. Returns how many it did."""
    adopted = []
    own_rows = {known.get(game.digest) for game in games}
    for game, twin in _read_otherwise(user_id, games, source.legacy):
        if twin.pk in own_rows:
            continue
        if game.digest not in known:
            game.pk = twin.pk
            adopted.append(game)
        elif source.chosen:
            twin.delete()
    if not source.chosen:
        return 0
    return Game.objects.bulk_update(adopted, ["tags", "notes", "digest"], batch_size=200)


def _keep(user_id: Any, games: list[Game], source: decoding.Decoded | None) -> Imported:
    now = timezone.now()
    for game in games:
        content = (sorted(game.tags.items()), game.moves, game.notes, game.result)
        game.user_id, game.updated_at = user_id, now
        game.digest = hashlib.sha256(repr(content).encode()).hexdigest()
    with play.seated(user_id) as seat:
        known = dict(games_of(user_id).exclude(digest="").values_list("digest", "pk"))
        corrected = _adopt_twins(user_id, games, known, source) if source and source.legacy else 0
        new = [game for game in games if not game.pk and game.digest not in known]
        play.require_room(user_id, len(new))
        Game.objects.bulk_create(new, batch_size=200)
        ids = [game.pk or known[game.digest] for game in games]
        seat.game_id = ids[0]
    parts = [f"Imported {_games(len(new))}."] if new or not corrected else []
    if corrected:
        parts.append(f"Corrected the letters of {_games(corrected)}.")
    if had := len(games) - len(new) - corrected:
        parts.append(f"Skipped {had:,} that you already have.")
    return Imported(ids, " ".join(parts))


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
