"""Which of the games in a file the user already has."""

import hashlib
from collections import defaultdict
from contextlib import suppress

from django.db.models import CharField, Func, Value

from widgets import Refused
from widgets.toolkit import UserId, decoding, rereading

from ..models import Game
from . import pgn


def digest(game: Game) -> str:
    content = (sorted(game.tags.items()), game.moves, game.notes, game.result)
    return hashlib.sha256(repr(content).encode()).hexdigest()


def with_same_moves(user_id: UserId, games: list[Game]) -> list[Game]:
    line = Func("moves", Value(" "), function="array_to_string", output_field=CharField())
    lines = {" ".join(game.moves) for game in games}
    return list(Game.objects.alias(line=line).filter(user_id=user_id, line__in=lines).order_by("pk"))


def known(games: list[Game], stored: list[Game]) -> dict[str, int]:
    """The ids of stored games by digest: as they were imported, and as an export of them would be."""
    ids = {game.digest: game.pk for game in stored if game.digest}
    wanted = {game.digest for game in games}
    for game in stored:
        if game.digest not in wanted:
            with suppress(Refused):
                for exported in pgn.read(pgn.write(game)):
                    if isinstance(exported, Game):
                        ids.setdefault(digest(exported), game.pk)
    return ids


def texts(game: Game) -> rereading.Texts:
    """In an order that does not depend on how the database keeps JSON."""
    words = (text for texts in (game.tags, game.notes) for _, text in sorted(texts.items()))
    return game.start, " ".join(game.moves), *words


def correct(games: list[Game], stored: list[Game], ids: dict[str, int], source: decoding.Decoded) -> int:
    """Write games over the rows that the same bytes got in another encoding. Returns how many it did."""
    own_rows = {ids.get(game.digest) for game in games}
    unplaced = defaultdict(list)
    for game in games:
        unplaced[texts(game)].append(game)
    others = [row for row in stored if row.digest and row.pk not in own_rows]
    meant = rereading.twins(source, unplaced, map(texts, others))
    corrected = []
    for row in others:
        if not (waiting := unplaced.get(meant.get(texts(row), ()))):
            continue
        game = waiting.pop()
        if game.digest in ids:
            row.delete()
        else:
            game.pk = row.pk
            corrected.append(game)
    return Game.objects.bulk_update(corrected, ["tags", "notes", "source", "digest"], batch_size=200)
