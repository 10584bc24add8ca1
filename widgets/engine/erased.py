"""Taking erased history out of stored widgets that have no open page to load them again."""

import orjson
from django.db.models import Exists, OuterRef, Q
from django.db.models.functions import Now
from django.dispatch import receiver

from samepage_core import sealing, upkeep
from samepage_core.messaging import workers
from uistate import history
from uistate.models import HistoryStart, WidgetState, WidgetStateQuerySet
from uistate.store.writes import Projection

from ..base import registry
from . import offscreen

AT_ONCE = 100


def _stale() -> WidgetStateQuerySet:
    """An open page is left to its socket, which is the only writer of its rows."""
    kinds = [kind for kind, widget in registry.items() if history.TOPIC in widget.declared.watches]
    erased = HistoryStart.objects.filter(user=OuterRef("user"), at__gt=OuterRef("changed_at"))
    away = Q(mounted=False) | Q(tab__present=False)
    return WidgetState.objects.filter(away, Exists(erased), widget_type__in=kinds, epoch__gt=0)


@workers.task(workers.Queue.BULK)
def reload() -> None:
    for stored in _stale()[:AT_ONCE]:
        rendering = offscreen.rendered(stored)
        fresh = rendering.projection if rendering else Projection.of(b"{}", stored.label, [])
        summary, problems, layout = orjson.loads(fresh.shown)
        WidgetState.objects.filter(pk=stored.pk, version=stored.version, epoch=stored.epoch).update(
            state=orjson.loads(fresh.state),
            private=orjson.loads(fresh.private),
            sealed=sealing.seal(fresh.unredacted.decode()) if fresh.unredacted else "",
            summary=summary,
            problems=problems,
            layout=layout,
            changed_at=Now(),
        )


@receiver(upkeep.sweep)
def sweep(**kwargs: object) -> None:
    if _stale().exists():
        workers.send(reload, expires=10)
