"""What a user's widgets showed earlier. Its owner can read, pause and erase it."""

from collections.abc import Sequence
from datetime import timedelta
from typing import Any

from django.db import transaction
from django.db.models import OuterRef, QuerySet, Subquery
from django.utils import timezone

from . import notices
from .conf import options
from .models import Event, HistoryEntry, HistoryPause, Kind, Snapshot, WidgetState
from .signals import history_erased, history_erasing, history_recorded

TOPIC = "history"
ERASE_BATCH = 2000
COPIED = [field.attname for field in Snapshot._meta.fields]


def _gist(snapshot: Snapshot) -> tuple[bool, str, list[Any]]:
    return snapshot.kind == Kind.DELETED, snapshot.summary, snapshot.problems


def _latest(state_ids: set[int]) -> dict[int | None, Snapshot]:
    newest = HistoryEntry.objects.filter(state_id=OuterRef("pk")).order_by("-id").values("id")[:1]
    ids = WidgetState.objects.filter(pk__in=state_ids).values(entry=Subquery(newest))
    return {entry.state_id: entry for entry in HistoryEntry.objects.filter(pk__in=ids)}


def record(changes: Sequence[Event]) -> None:
    """Add an entry for each change that a reader could tell from the one before."""
    users = {change.user_id for change in changes}
    paused = set(HistoryPause.objects.filter(user_id__in=users).values_list("user_id", flat=True))
    latest = _latest({change.state_id for change in changes if change.state_id})
    entries = []
    for change in changes:
        before = latest.get(change.state_id)
        routine = change.kind not in (Kind.FAILED, Kind.NAVIGATED)
        if change.user_id in paused or (routine and before and _gist(before) == _gist(change)):
            continue
        latest[change.state_id] = change
        entries.append(HistoryEntry(**{name: getattr(change, name) for name in COPIED}))
    if entries:
        history_recorded.send(HistoryEntry, entries=HistoryEntry.objects.bulk_create(entries))


def timeline(user_id: Any) -> QuerySet[HistoryEntry]:
    """Newest first."""
    return HistoryEntry.objects.filter(user_id=user_id).order_by("-at")


def is_paused(user_id: Any) -> bool:
    return HistoryPause.objects.filter(user_id=user_id).exists()


def set_paused(user_id: Any, paused: bool) -> None:
    if paused:
        HistoryPause.objects.get_or_create(user_id=user_id)
    else:
        HistoryPause.objects.filter(user_id=user_id).delete()
    notices.notify(user_id, TOPIC)


def _delete(entries: QuerySet[HistoryEntry]) -> None:
    while ids := list(entries.order_by("at").values_list("id", flat=True)[:ERASE_BATCH]):
        with transaction.atomic():
            batch = HistoryEntry.objects.filter(pk__in=ids)
            history_erasing.send(HistoryEntry, entries=batch)
            batch.delete()


def erase(user_id: Any) -> None:
    _delete(HistoryEntry.objects.filter(user_id=user_id))
    history_erased.send(HistoryEntry, user_id=user_id)
    notices.notify(user_id, TOPIC)


def prune() -> None:
    _delete(HistoryEntry.objects.filter(at__lt=timezone.now() - timedelta(days=options().HISTORY_DAYS)))
