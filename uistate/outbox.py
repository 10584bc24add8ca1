"""Turning committed changes into history and the `states_changed` signal."""

import logging
import os
import threading
import time
from datetime import timedelta
from functools import cache

from django.db import OperationalError, connection, transaction
from django.db.models import Q
from django.db.models.functions import Now

from . import history, locks, workers
from .models import Event, Kind, WidgetState
from .signals import states_changed

WAKE_SECONDS = 0.1
BATCH = 200
# A widget that keeps changing is taken once it has been still for QUIET, or else every BURST.
QUIET = timedelta(seconds=WAKE_SECONDS)
BURST = timedelta(seconds=2)

# Skips locked rows so as never to hold up a click. Such a row is being changed, and stays dirty anyway.
MARK_DRAINED = """
UPDATE uistate_widgetstate s SET drained_at = now(), dirty = s.version <> taken.version
FROM unnest(%(ids)s::bigint[], %(versions)s::bigint[]) AS taken(id, version)
WHERE s.id = taken.id AND s.dirty
  AND s.id IN (SELECT id FROM uistate_widgetstate WHERE id = ANY(%(ids)s) FOR UPDATE SKIP LOCKED)
"""

logger = logging.getLogger(__name__)


@cache
def _alarm(pid: int) -> threading.Event:
    from .tasks import drain_outbox

    alarm = threading.Event()

    def ring() -> None:
        while alarm.wait():
            alarm.clear()
            workers.send(drain_outbox, expires=10)
            time.sleep(WAKE_SECONDS)

    threading.Thread(target=ring, name="samepage-outbox", daemon=True).start()
    return alarm


def wake() -> None:
    """Have a worker drain soon. Never blocks, and sends at most one task every `WAKE_SECONDS`."""
    if not (alarm := _alarm(os.getpid())).is_set():
        alarm.set()


def event_of(state: WidgetState, kind: Kind) -> Event:
    return Event(
        user_id=state.user_id,
        kind=kind,
        tab_key=state.tab.key,
        state_id=state.pk,
        widget_type=state.widget_type,
        instance=state.instance,
        label=state.label,
        frame=state.frame,
        summary=state.summary,
        problems=state.problems,
        action=state.recent_actions[-1]["target"] if state.recent_actions and kind == Kind.UPDATED else "",
    )


def announce(events: list[Event]) -> None:
    Event.objects.bulk_create(events)
    transaction.on_commit(wake)


def _deliver(changes: list[Event]) -> None:
    try:
        with transaction.atomic():
            history.record(changes)
            states_changed.send(Event, changes=changes)
    except OperationalError:
        raise
    except Exception:
        if len(changes) == 1:
            logger.exception("Skipped a change to widget state %s", changes[0].state_id)
            return
        # One change that a receiver chokes on must not block everyone's.
        for change in changes:
            _deliver([change])


def _drain_batch() -> None:
    due = Q(drained_at=None) | Q(drained_at__lt=Now() - BURST) | Q(updated_at__lt=Now() - QUIET)
    dirty = WidgetState.objects.filter(due, dirty=True).select_related("tab").defer("state", "private")
    states = list(dirty.order_by("updated_at")[:BATCH])
    events = list(Event.objects.order_by("id")[:BATCH])
    # A row read before its event may be the older of the two, so it waits for the next batch.
    announced = {event.state_id for event in events}
    states = [state for state in states if state.pk not in announced and len(events) < BATCH]
    if not states and not events:
        time.sleep(WAKE_SECONDS / 2)
        return
    routine = [event_of(state, Kind.UPDATED if state.drained_at else Kind.CREATED) for state in states]
    with transaction.atomic(), connection.cursor() as cursor:
        # Lost in a crash, this transaction is simply done again.
        cursor.execute("SET LOCAL synchronous_commit = off")
        _deliver(events + routine)
        Event.objects.filter(pk__in=[event.pk for event in events]).delete()
        cursor.execute(MARK_DRAINED, {"ids": [s.pk for s in states], "versions": [s.version for s in states]})


def drain() -> None:
    pending = WidgetState.objects.filter(dirty=True).values("id").union(Event.objects.values("id"), all=True)
    locks.work_off("drain", pending, _drain_batch)
