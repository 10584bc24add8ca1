"""A running clock is one timestamp, `flag_at`. The browser counts down to it, and nothing ticks here."""

from datetime import datetime, timedelta

import chess

from ..models import MILLISECOND, Game

# Personas get a running clock in round terms, which stay true down to so many seconds.
LAST_MINUTE = {45: "about 1 min", 15: "about 30 s", 0: "under 15 s"}


def _rounded(ms: int) -> tuple[int, str]:
    if (minutes := (ms + 30_000) // 60_000) > 1:
        return minutes * 60 - 30, f"about {minutes} min"
    return next(step for step in LAST_MINUTE.items() if ms >= step[0] * 1000)


def next_due(game: Game, now: datetime) -> datetime | None:
    """When the running clock's wording stops being true. The last such moment is the flag's fall."""
    if not game.flag_at:
        return None
    seconds, _ = _rounded(game.remaining_ms(game.turn, now))
    return game.flag_at - timedelta(seconds=seconds)


def start(game: Game, now: datetime) -> None:
    """Run the clock of the side to move. The first move of a game is free."""
    game.flag_at = game.stopped_ms = None
    if game.minutes and game.moves and not game.over:
        game.flag_at = now + game.remaining_ms(game.turn, now) * MILLISECOND


def punch(game: Game, now: datetime) -> None:
    """Record the time left after the move that is about to be made."""
    if game.minutes:
        increment_ms = game.increment * 1000 if game.moves else 0
        game.clocks.append(game.remaining_ms(game.turn, now) + increment_ms)


def stop(game: Game, now: datetime) -> None:
    game.stopped_ms, game.flag_at = game.remaining_ms(game.turn, now), None


def in_words(game: Game, color: chess.Color, now: datetime) -> str:
    ms = game.remaining_ms(color, now)
    if game.flag_at and color == game.turn:
        return _rounded(ms)[1]
    minutes, seconds = divmod(ms // 1000, 60)
    return f"{minutes} min {seconds} s".removeprefix("0 min ").removesuffix(" 0 s")


def face(ms: int) -> str:
    minutes, seconds = divmod(ms // 1000, 60)
    return f"{minutes}:{seconds:02}"
