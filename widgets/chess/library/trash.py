"""Deleted games, which can be restored for a while."""

from datetime import timedelta
from typing import Any

from django.db.models import QuerySet
from django.utils import timezone

from ..models import Game
from ..playing import play

KEPT = timedelta(days=30)


def games_of(user_id: Any) -> QuerySet[Game]:
    return Game.with_deleted.filter(user_id=user_id, deleted_at__isnull=False).order_by("-deleted_at")


def delete(user_id: Any, game_id: int) -> None:
    with play.seated(user_id) as seat:
        game = Game.objects.get(user_id=user_id, pk=game_id)
        game.deleted_at = timezone.now()
        game.save(update_fields=["deleted_at"])
        if seat.game_id == game_id:
            seat.game = None


def restore(user_id: Any, game_id: int) -> None:
    with play.seated(user_id) as seat:
        game = games_of(user_id).get(pk=game_id)
        play.require_room(user_id, 1)
        game.deleted_at = None
        game.save(update_fields=["deleted_at"])
        seat.game = game


def prune(**kwargs: Any) -> None:
    Game.with_deleted.filter(deleted_at__lt=timezone.now() - KEPT).delete()
