"""What a user's widgets showed earlier. Its owner can read, pause and erase it."""

from collections.abc import Sequence
from datetime import datetime, timedelta

from django.db import connection, transaction
from django.db.models import OuterRef, QuerySet, Subquery
from django.db.models.functions import Now
from django.dispatch import receiver
from django.utils import timezone

from samepage_core.messaging import notices
from samepage_core.users import UserId

from .models import Event, HistoryEntry, HistoryPause, HistoryStart, Kind, Snapshot, WidgetState
from .options import options
from .signals import history_erased, history_erasing, history_recorded, states_changed
from .wording import words

TOPIC = "history"
ERASE_BATCH = 2000
# With a hash of the user's id, the key of a lock that a drain shares and an erasure takes alone.
LOCK = 0x53504849
COPIED = [field.attname for field in Snapshot._meta.fields]


def _gist(snapshot: Snapshot) -> tuple[bool, str, object]:
    return snapshot.kind == Kind.DELETED, snapshot.summary, snapshot.problems


def _latest(state_ids: set[int]) -> dict[int | None, Snapshot]:
    newest = HistoryEntry.objects.filter(state_id=OuterRef("pk")).order_by("-id").values("id")[:1]
    ids = WidgetState.objects.filter(pk__in=state_ids).values(entry=Subquery(newest))
    return {entry.state_id: entry for entry in HistoryEntry.objects.filter(pk__in=ids)}


def _starts(changes: Sequence[Event]) -> dict[UserId, datetime]:
    users = {change.user_id for change in changes}
    return dict(HistoryStart.objects.filter(user_id__in=users).values_list("user_id", "at"))


def _is_erased(change: Event, starts: dict[UserId, datetime]) -> bool:
    """By when the summary was shown: a tab's lease ends, and a worker gets to a change, long after that."""
    return change.user_id in starts and min(change.at, change.shown_at) < starts[change.user_id]


def blank(change: Event) -> None:
    change.label = change.summary = words(change.widget_type).capitalize()
    change.problems = []


def blank_erased(changes: Sequence[Event]) -> None:
    """A deletion or a failure repeats the last summary, which no receiver may get once it is erased."""
    repeating = [change for change in changes if change.kind in (Kind.DELETED, Kind.FAILED)]
    starts = _starts(repeating)
    for change in repeating:
        if not _is_erased(change, starts):
            continue
        blank(change)
        if change.kind == Kind.FAILED:
            # The failure itself is news.
            change.shown_at = change.at


def _recordable(changes: Sequence[Event]) -> list[Event]:
    users = {change.user_id for change in changes}
    paused = set(HistoryPause.objects.filter(user_id__in=users).values_list("user_id", flat=True))
    starts = _starts(changes)
    return [change for change in changes if change.user_id not in paused and not _is_erased(change, starts)]


@receiver(states_changed)
def record(changes: Sequence[Event], **kwargs: object) -> None:
    """Add an entry for each change that a reader could tell from the one before."""
    changes = _recordable(changes)
    latest = _latest({change.state_id for change in changes if change.state_id})
    entries = []
    for change in changes:
        before = latest.get(change.state_id)
        routine = change.kind not in (Kind.FAILED, Kind.NAVIGATED)
        if routine and before and _gist(before) == _gist(change):
            continue
        latest[change.state_id] = change
        entries.append(HistoryEntry(**{name: getattr(change, name) for name in COPIED}))
    if entries:
        history_recorded.send(HistoryEntry, entries=HistoryEntry.objects.bulk_create(entries))


def timeline(user_id: UserId) -> QuerySet[HistoryEntry]:
    """Newest first."""
    return HistoryEntry.objects.filter(user_id=user_id).order_by("-at")


def is_paused(user_id: UserId) -> bool:
    return HistoryPause.objects.filter(user_id=user_id).exists()


def began_after(user_id: UserId, moment: datetime | None) -> bool:
    """Whether it was erased or resumed since then, or with no moment, ever."""
    starts = HistoryStart.objects.filter(user_id=user_id)
    return (starts.filter(at__gt=moment) if moment else starts).exists()


def is_recording(user_id: UserId) -> bool:
    """Never waits. After a yes, a pause or an erasure waits for the caller's transaction."""
    with connection.cursor() as cursor:
        cursor.execute("SELECT pg_try_advisory_xact_lock_shared(%s, hashtext(%s))", [LOCK, str(user_id)])
        return cursor.fetchone()[0] and not is_paused(user_id)


def wait_for_recorders(user_id: UserId) -> None:
    with connection.cursor() as cursor:
        cursor.execute("SELECT pg_advisory_xact_lock(%s, hashtext(%s))", [LOCK, str(user_id)])


def _start_anew(user_id: UserId) -> None:
    wait_for_recorders(user_id)
    HistoryStart.objects.update_or_create(user_id=user_id, defaults={"at": Now()})
    WidgetState.objects.filter(user_id=user_id).exclude(action="").update(action="")


@transaction.atomic
def set_paused(user_id: UserId, paused: bool) -> None:
    if paused:
        wait_for_recorders(user_id)
        HistoryPause.objects.get_or_create(user_id=user_id)
    elif is_paused(user_id):
        _start_anew(user_id)
        HistoryPause.objects.filter(user_id=user_id).delete()
    notices.notify(user_id, TOPIC)


def _delete(entries: QuerySet[HistoryEntry]) -> None:
    while ids := list(entries.order_by("at").values_list("id", flat=True)[:ERASE_BATCH]):
        with transaction.atomic():
            batch = HistoryEntry.objects.filter(pk__in=ids)
            history_erasing.send(HistoryEntry, entries=batch)
            batch.delete()


@transaction.atomic
def erase(user_id: UserId) -> None:
    """All or nothing, so that no copy outlives the entries that it was made from."""
    wait_for_recorders(user_id)
    _delete(HistoryEntry.objects.filter(user_id=user_id))
    history_erased.send(HistoryEntry, user_id=user_id)
    # The widgets' rows are locked last, so that the user's clicks do not wait for the rest.
    _start_anew(user_id)
    # A deletion must still reach the receivers, which drop what they hold. It is blanked on its way.
    Event.objects.filter(user_id=user_id).exclude(kind=Kind.DELETED).delete()
    WidgetState.objects.filter(user_id=user_id).exclude(recent_actions=[]).update(recent_actions=[])
    notices.notify(user_id, TOPIC)


def erase_type(user_id: UserId, widget_type: str) -> None:
    _delete(HistoryEntry.objects.filter(user_id=user_id, widget_type=widget_type))
    notices.notify(user_id, TOPIC)


def prune() -> None:
    _delete(HistoryEntry.objects.filter(at__lt=timezone.now() - timedelta(days=options().HISTORY_DAYS)))
