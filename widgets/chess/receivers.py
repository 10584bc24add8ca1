from typing import Any

from django.utils import timezone

from .models import Game
from .playing import play

SWEPT = 200


def sweep(**kwargs: Any) -> None:
    now = timezone.now()
    for running in Game.objects.filter(clock_due__lte=now).order_by("clock_due")[:SWEPT]:
        play.check_clock(running)
    for waiting in Game.objects.filter(engine_due__lte=now).order_by("engine_due")[:SWEPT]:
        with play.relocked(waiting) as game:
            if game and game.engine_due:
                play.call_engine(game, now)
