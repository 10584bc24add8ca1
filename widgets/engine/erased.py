"""Taking erased history out of stored widgets that no page has loaded again."""

import orjson
from django.db import Error as DatabaseError
from django.db.models import Exists, F, OuterRef, Q
from django.db.models.functions import Now
from django.dispatch import receiver
from pydantic_core import to_json

from samepage_core import sealing, upkeep
from samepage_core.messaging import workers
from samepage_core.services.outages import is_outage
from samepage_core.users import UserId
from uistate import history
from uistate.models import AsideState, HistoryStart, WidgetState, WidgetStateQuerySet
from uistate.signals import history_erased
from uistate.store.writes import Projection

from ..base import registry
from . import offscreen

AT_ONCE = 100


def _erased_since(column: str) -> Exists:
    return Exists(HistoryStart.objects.filter(user=OuterRef("user"), at__gt=OuterRef(column)))


def _kinds() -> list[str]:
    return [kind for kind, widget in registry.items() if history.TOPIC in widget.declared.watches]


def _stale() -> WidgetStateQuerySet:
    """A tab that seems open may have a dead socket, so its rows count too unless they were written since."""
    unattended = Q(mounted=False) | Q(tab__present=False) | _erased_since("updated_at")
    watching = WidgetState.objects.filter(widget_type__in=_kinds(), epoch__gt=0)
    return watching.filter(unattended, _erased_since("changed_at"))


def _reloaded(stored: WidgetState) -> Projection:
    """A widget that fails to load keeps its private fields. Its shared ones are what history was made of."""
    try:
        if rendering := offscreen.rendered(stored):
            return rendering.projection
    except DatabaseError as error:
        if is_outage(error):
            raise
    private = registry[stored.widget_type].declared.private
    kept = {name: value for name, value in stored.restorable().items() if name in private}
    return Projection.of(b"{}", stored.label, [], to_json(kept))


def _marks(stored: WidgetState, summary: str) -> dict[str, object]:
    """What takes the row out of `_stale`."""
    if not (stored.mounted and stored.tab.present):
        return {"changed_at": Now()}
    if summary == stored.summary:
        # It stays older than the erasure, and so out of history.
        return {"updated_at": Now()}
    return {"updated_at": Now(), "changed_at": Now(), "dirty": True, "version": F("version") + 1}


@workers.task(workers.Queue.BULK)
def reload() -> None:
    for stored in _stale()[:AT_ONCE]:
        fresh = _reloaded(stored)
        summary, problems, layout = orjson.loads(fresh.shown)
        # Whatever a socket has written meanwhile stays.
        WidgetState.objects.filter(pk=stored.pk, version=stored.version, epoch=stored.epoch).update(
            state=orjson.loads(fresh.state),
            private=orjson.loads(fresh.private),
            sealed=sealing.seal(fresh.unredacted.decode()) if fresh.unredacted else "",
            summary=summary,
            problems=problems,
            layout=layout,
            **_marks(stored, summary),
        )


@receiver(history_erased)
def drop_aside(user_id: UserId, **kwargs: object) -> None:
    AsideState.objects.filter(user_id=user_id, widget_type__in=_kinds()).delete()


@receiver(upkeep.sweep)
def sweep(**kwargs: object) -> None:
    if _stale().exists():
        workers.send(reload, expires=10)
