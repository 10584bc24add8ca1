from django.db.models import F
from django.dispatch import receiver

from samepage_core import upkeep
from samepage_core.users import User

from . import history
from .models import AsideState, HistoryEntry, Tab, WidgetState
from .store import outbox, presence


@receiver(upkeep.sweep)
def sweep(**kwargs: object) -> None:
    presence.expire()
    outbox.wake()


@receiver(upkeep.prune)
def prune(**kwargs: object) -> None:
    history.prune()
    presence.prune()


@receiver(upkeep.exporting)
def export(user: User, **kwargs: object) -> dict[str, object]:
    states = WidgetState.objects.filter(user=user).values(
        "tab__key", "widget_type", "instance", "state", "private", "summary", "updated_at"
    )
    aside = AsideState.objects.filter(user=user).values(
        "tab__key", "widget_type", "instance", "private", updated_at=F("at")
    )
    entries = HistoryEntry.objects.filter(user=user).order_by("at")
    fields = ("at", "kind", "widget_type", "instance", "summary", "problems", "action", "error")
    tabs = Tab.objects.filter(user=user).values("key", "path", "title", "time_zone", "language", "created_at")
    return {
        "tabs.json": list(tabs),
        "widget-states.json": [*states, *aside],
        "ui-history.json": list(entries.values(*fields)),
    }
