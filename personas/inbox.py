"""Each persona's durable priority queue. Its bound is per user, so no user crowds out another."""

import threading
from collections.abc import Collection, Iterator
from contextlib import contextmanager, suppress
from datetime import datetime, timedelta

from django.db import Error as DatabaseError
from django.db import connection, transaction
from django.db.models import Exists, F, OuterRef, Q, QuerySet, Window
from django.db.models.functions import Now, RowNumber
from django.utils import timezone

from samepage_core.users import UserId

from .models import InboxItem, Persona
from .options import options

Kind = InboxItem.Kind

# Sent to an outside persona's account.
TOPIC = "inbox"
LEASE = timedelta(seconds=5)
MAX_ATTEMPTS = 6
# Bonuses add at most 0.2 to a question and 0.1 to a problem, so the kinds never change places.
BASE = {Kind.QUESTION: 0.8, Kind.PROBLEM: 0.6, Kind.CHANGE: 0.3}
MENTION_BONUS = 0.1
RECENCY_BONUS = ACTIVE_ROOM_BONUS = 0.03
EXPERTISE_BONUS = 0.02
ACTIVE = timedelta(minutes=5)
# With this many urgent items waiting, a persona's routine changes are dropped.
BUSY = 3


def _freshness(moment: datetime | None) -> float:
    return min(1, max(0, 1 - (timezone.now() - moment) / ACTIVE)) if moment else 0


def priority(
    kind: Kind, at: datetime, room_active_at: datetime | None, expertise: int, mentioned: bool = False
) -> float:
    bonus = RECENCY_BONUS * _freshness(at) + EXPERTISE_BONUS * min(expertise, 2)
    if mentioned:
        bonus += MENTION_BONUS
    if _freshness(room_active_at):
        bonus += ACTIVE_ROOM_BONUS
    return round(BASE[kind] + bonus, 3)


def waiting() -> QuerySet[InboxItem]:
    return InboxItem.objects.filter(failure="")


def changes(persona: Persona, user_id: UserId) -> QuerySet[InboxItem]:
    """What a site's own persona reads along with a question. An outside one is sent these instead."""
    if persona.outside:
        return InboxItem.objects.none()
    return persona.inbox.filter(user_id=user_id, kind=Kind.CHANGE)


def add(items: list[InboxItem]) -> None:
    """For what personas notice. An item replaces the waiting one that has its key."""
    if items:
        InboxItem.objects.bulk_create(
            items,
            update_conflicts=True,
            unique_fields=["user", "persona", "key"],
            update_fields=["change", "outside", "created_at", "attempts", "failure"],
        )
        shed({item.user_id for item in items})


def shed(user_ids: Collection[UserId]) -> None:
    """Drop what is past the bound, lowest first, and a busy persona's routine changes. Never a question."""
    order = [F("priority").desc(), F("created_at").desc()]
    urgent = waiting().filter(user=OuterRef("user"), persona=OuterRef("persona")).exclude(kind=Kind.CHANGE)
    ranked = (
        waiting()
        .filter(user_id__in=user_ids)
        .exclude(kind=Kind.QUESTION)
        .annotate(place=Window(RowNumber(), partition_by=["user", "persona"], order_by=order))
    )
    busy = Q(Exists(urgent[BUSY - 1 :]), kind=Kind.CHANGE)
    surplus = ranked.filter(Q(place__gt=options().MAX_INBOX_ITEMS) | busy)
    InboxItem.objects.filter(pk__in=surplus.values("pk")).delete()


@transaction.atomic(savepoint=False)
def discard(items: QuerySet[InboxItem]) -> None:
    """Skips those that the drain is rewriting: waiting for it could deadlock."""
    free = items.select_for_update(skip_locked=True, of=["self"])
    InboxItem.objects.filter(pk__in=free.values("pk")).delete()


def due() -> QuerySet[InboxItem]:
    """What a worker should take. Routine changes wait to be read along with the next question."""
    return waiting().filter(leased_until__lte=Now(), persona__outside=False).exclude(kind=Kind.CHANGE)


def claim(items: QuerySet[InboxItem]) -> InboxItem | None:
    """Lease the most urgent of `items`. Should its worker die, it is due again when the lease ends."""
    with transaction.atomic():
        locked = items.select_for_update(skip_locked=True, no_key=True, of=["self"])
        related = locked.select_related("persona", "tip", "answer__question", "answer__room")
        if item := related.order_by("-priority", "id").first():
            held(item).update(attempts=F("attempts") + 1, leased_until=Now() + LEASE)
            item.attempts += 1
    return item


def held(item: InboxItem) -> QuerySet[InboxItem]:
    """Empty once the item was finished, stopped or claimed by someone else."""
    return waiting().filter(pk=item.pk, attempts=item.attempts)


def renew(item: InboxItem) -> bool:
    return bool(held(item).update(leased_until=Now() + LEASE))


@contextmanager
def kept(item: InboxItem) -> Iterator[None]:
    """Renew the lease meanwhile, so that a slow worker is not taken for a dead one."""
    done = threading.Event()

    def keep() -> None:
        while not done.wait(LEASE.total_seconds() / 3):
            with suppress(DatabaseError):
                renew(item)
            connection.close()

    threading.Thread(target=keep, name="samepage-lease", daemon=True).start()
    try:
        yield
    finally:
        done.set()


def take(item: InboxItem) -> bool:
    """True once, for the item's holder, who must store the result in the same transaction."""
    return bool(held(item).delete()[0])
