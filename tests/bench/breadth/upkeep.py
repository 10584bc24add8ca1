"""The worker's periodic jobs, run here so that they can be timed."""

import time
from datetime import timedelta

from django.db.models import F

from samepage.options import options
from samepage_core import upkeep
from uistate.models import HistoryEntry


def _milliseconds(signal):
    started = time.perf_counter()
    signal.send(None)
    return round((time.perf_counter() - started) * 1000)


def measure():
    rows = {"sweep_ms": _milliseconds(upkeep.sweep), "prune_nothing_ms": _milliseconds(upkeep.prune)}
    days = options().HISTORY_DAYS
    an_hours_worth = HistoryEntry.objects.order_by("id")[: HistoryEntry.objects.count() // (24 * days)]
    HistoryEntry.objects.filter(pk__in=an_hours_worth).update(at=F("at") - timedelta(days=days))
    return rows | {"prune_an_hour_of_history_ms": _milliseconds(upkeep.prune)}
