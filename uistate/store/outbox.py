"""Turning committed changes into history and the `states_changed` signal."""

import os
import threading
import time
from datetime import timedelta
from functools import cache

from django.contrib.auth import get_user_model
from django.db import connection, transaction
from django.db.models import Q
from django.db.models.functions import Now
from django.utils import timezone

from samepage_core.database import locks
from samepage_core.database.commits import unflushed
from samepage_core.messaging import workers

from .. import history
from ..models import CONTENTS, Event, Kind, WidgetState
from ..signals import states_changed
from . import denials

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

# The users with changes, but for any whose account or history is being erased: the others must not wait.
FREE_USERS = """
SELECT {pk} FROM (
    SELECT {pk} FROM {users}
    WHERE {pk} IN (
        SELECT user_id FROM uistate_widgetstate WHERE dirty UNION SELECT user_id FROM uistate_event)
    FOR KEY SHARE SKIP LOCKED
) AS pending WHERE pg_try_advisory_xact_lock_shared(%s, hashtext({pk}::text))
"""


@cache
def _alarm(pid: int) -> threading.Event:
    alarm = threading.Event()

    def ring() -> None:
        while alarm.wait():
            alarm.clear()
            workers.send(drain, expires=10)
            time.sleep(WAKE_SECONDS)

    threading.Thread(target=ring, name="samepage-outbox", daemon=True).start()
    return alarm


def wake() -> None:
    """Have a worker drain soon. Never blocks, and sends at most one task every `WAKE_SECONDS`."""
    if not (alarm := _alarm(os.getpid())).is_set():
        alarm.set()


def event_of(state: WidgetState, kind: Kind) -> Event:
    if kind == Kind.UPDATED:
        at = state.changed_at
    elif kind == Kind.CREATED:
        # A tab that returns shows its old summary anew.
        at = max(state.changed_at, state.updated_at)
    else:
        at = timezone.now()
    return Event(
        user_id=state.user_id,
        kind=kind,
        tab_key=state.tab.key,
        state_id=state.pk,
        widget_type=state.widget_type,
        instance=state.instance,
        label=state.label,
        frame=state.frame,
        within=state.within,
        summary=state.summary,
        problems=state.problems,
        action=state.action if kind == Kind.UPDATED else "",
        at=at,
        shown_at=state.changed_at,
    )


def announce(events: list[Event]) -> None:
    Event.objects.bulk_create(events)
    transaction.on_commit(wake)


def _free_users() -> list[int | str]:
    users, quote = get_user_model()._meta, connection.ops.quote_name
    statement = FREE_USERS.format(users=quote(users.db_table), pk=quote(str(users.pk.column)))
    with connection.cursor() as cursor:
        cursor.execute(statement, [history.LOCK])
        return [user_id for (user_id,) in cursor.fetchall()]


@unflushed()
def _drain_batch() -> bool:
    """Whether any change was due."""
    users = _free_users()
    due = Q(drained_at=None) | Q(drained_at__lt=Now() - BURST) | Q(updated_at__lt=Now() - QUIET)
    dirty = WidgetState.objects.filter(due, dirty=True, user_id__in=users).select_related("tab")
    states = list(dirty.defer(*CONTENTS).order_by("updated_at")[:BATCH])
    events = list(Event.objects.filter(user_id__in=users).order_by("id")[:BATCH])
    # A row read before its event may be the older of the two, so it waits for the next batch.
    announced = {event.state_id for event in events}
    states = [state for state in states if state.pk not in announced and len(events) < BATCH]
    if not states and not events:
        return False
    history.blank_erased(events)
    routine = [event_of(state, Kind.UPDATED if state.drained_at else Kind.CREATED) for state in states]
    denials.follow(events + routine)
    states_changed.send(Event, changes=events + routine)
    Event.objects.filter(pk__in=[event.pk for event in events]).delete()
    with connection.cursor() as cursor:
        cursor.execute(MARK_DRAINED, {"ids": [s.pk for s in states], "versions": [s.version for s in states]})
    return True


def _drain_or_wait() -> None:
    if not _drain_batch():
        time.sleep(WAKE_SECONDS / 2)


@workers.task(workers.Queue.STATE)
def drain() -> None:
    pending = WidgetState.objects.filter(dirty=True).values("id").union(Event.objects.values("id"), all=True)
    locks.work_off("drain", pending, _drain_or_wait)
