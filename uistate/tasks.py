from typing import Any

from django.dispatch import receiver

from . import history, notices, outbox, presence, signals
from .models import HistoryEntry, WidgetState
from .workers import Queue, task

signals.states_changed.connect(history.record)


@task(Queue.STATE)
def drain_outbox() -> None:
    outbox.drain()


@receiver(signals.sweep)
def sweep(**kwargs: Any) -> None:
    presence.expire()
    outbox.wake()
    notices.prune()


@receiver(signals.prune)
def prune(**kwargs: Any) -> None:
    history.prune()
    presence.prune()


@receiver(signals.exporting)
def export(user: Any, **kwargs: Any) -> dict[str, Any]:
    states = WidgetState.objects.filter(user=user).values(
        "tab__key", "widget_type", "instance", "state", "private", "summary", "updated_at"
    )
    entries = HistoryEntry.objects.filter(user=user).order_by("at")
    fields = ("at", "kind", "widget_type", "instance", "summary", "problems", "action", "error")
    return {"widget-states.json": list(states), "ui-history.json": list(entries.values(*fields))}
