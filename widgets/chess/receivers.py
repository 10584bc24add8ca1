from django.dispatch import receiver
from django.utils import timezone

from widgets.toolkit import User, in_batches, upkeep

from . import library
from .models import Game
from .playing import play

SWEPT = 200


@receiver(upkeep.sweep)
def sweep(**kwargs: object) -> None:
    now = timezone.now()
    for running in Game.objects.filter(clock_due__lte=now).order_by("clock_due")[:SWEPT]:
        play.check_clock(running)
    for waiting in Game.objects.filter(engine_due__lte=now).order_by("engine_due")[:SWEPT]:
        with play.relocked(waiting) as game:
            if game and game.engine_due:
                play.call_engine(game, now)


@receiver(upkeep.prune)
def prune(**kwargs: object) -> None:
    Game.expired().delete()


@receiver(upkeep.exporting)
def export(user: User, **kwargs: object) -> dict[str, str]:
    files = {"chess.pgn": library.as_pgn(in_batches(library.games_of(user.pk)))}
    if deleted := library.as_pgn(in_batches(Game.deleted().filter(user=user))):
        files["deleted-chess.pgn"] = deleted
    return files
