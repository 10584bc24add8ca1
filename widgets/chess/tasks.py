from typing import Any

from django.utils import timezone

from uistate.conf import options
from uistate.workers import Queue, task

from . import engine, play
from .models import Game

SWEPT = 200


@task(Queue.REPLIES)
def think(game_id: int, revision: int) -> None:
    """Find the computer's move, or else the hint that was asked for."""
    if not (game := Game.objects.filter(pk=game_id, revision=revision).exclude(engine_due=None).first()):
        return
    seconds = options().CHESS_ENGINE_SECONDS
    if game.flag_at:
        seconds = min(seconds, game.remaining_ms(game.turn, timezone.now()) / 30_000)
    play.take_engine_move(game, engine.best_move(game.board(game.hint_ply), seconds))


def sweep(**kwargs: Any) -> None:
    now = timezone.now()
    for running in Game.objects.filter(clock_due__lte=now).order_by("clock_due")[:SWEPT]:
        play.check_clock(running)
    for waiting in Game.objects.filter(engine_due__lte=now).order_by("engine_due")[:SWEPT]:
        with play.relocked(waiting) as game:
            if game and game.engine_due:
                play.call_engine(game, now)
