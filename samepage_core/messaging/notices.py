"""Telling a user's open tabs that something in their own tables has changed."""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from datetime import datetime, timedelta
from functools import partial

from django.db import transaction
from django.db.models.functions import Now
from django.dispatch import receiver

from .. import upkeep
from ..models import Notice
from ..users import UserId
from . import layer

GROUP = "samepage.notices"
ACCESS = "access"
KEPT = timedelta(minutes=5)

_collected: ContextVar[list[Notice] | None] = ContextVar("collected_notices", default=None)


def notify(user_id: UserId, topic: str) -> None:
    """Reload the user's widgets that watch `topic`, once the current transaction commits.

    Call it last in a long transaction: a process that misses the hint looks back only half a minute.
    """
    notice = Notice.objects.create(user_id=user_id, topic=topic)
    if (collected := _collected.get()) is not None:
        collected.append(notice)
    message = {"id": notice.pk, "user": str(user_id), "topic": topic}
    transaction.on_commit(partial(layer.group_send, GROUP, message))


@contextmanager
def collect() -> Iterator[list[Notice]]:
    """Yield the notices made inside the block, as they are made."""
    collected: list[Notice] = []
    token = _collected.set(collected)
    try:
        yield collected
    finally:
        _collected.reset(token)


def since(moment: datetime) -> list[tuple[int, UserId, str]]:
    return list(Notice.objects.filter(at__gt=moment).values_list("id", "user_id", "topic"))


@receiver(upkeep.sweep)
def prune(**kwargs: object) -> None:
    Notice.objects.filter(at__lt=Now() - KEPT).delete()
