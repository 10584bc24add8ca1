"""Tabs and their leases."""

from collections.abc import Iterable
from datetime import timedelta
from uuid import UUID

from django.db import connection, transaction
from django.db.models import F, QuerySet
from django.db.models.functions import Now
from django.utils import timezone

from samepage_core.errors import TooFast
from samepage_core.redaction import redact_text
from samepage_core.users import UserId

from ..models import CONTENTS, AsideState, Event, Kind, Tab, WidgetState
from ..options import options
from . import outbox
from .writes import Superseded

# Long enough for the next page of a navigation to mount, so that the tab never seems to close.
GRACE = timedelta(seconds=3)
EXPIRE_BATCH = 200

# This lock keeps out only a mount, so that the lease is still renewed during a slow action.
# PostgreSQL ends the transaction of an action that never returns, which frees the tab.
HOLD = """
SELECT set_config('idle_in_transaction_session_timeout', %s, true)
FROM uistate_tab WHERE id = %s AND epoch = %s FOR KEY SHARE
"""


class Busy(Exception):
    """An action of the tab's earlier mount is still running."""


def _make_room(user_id: UserId) -> None:
    most = options().MAX_TABS_PER_USER
    tabs = Tab.objects.filter(user_id=user_id)
    if tabs.count() < most:
        return
    closed = tabs.filter(present=False).order_by("expires_at").first()
    if closed is None:
        raise TooFast(f"A user may have at most {most} tabs open.", retry_after=60)
    closed.delete()


def lock(user_id: UserId, key: UUID) -> Tab:
    """The user's tab with this key, made if need be, and locked until the transaction ends."""
    tabs = Tab.objects.select_for_update(no_key=True)
    if tab := tabs.filter(user_id=user_id, key=key).first():
        return tab
    _make_room(user_id)
    return tabs.get_or_create(user_id=user_id, key=key, defaults={"expires_at": timezone.now()})[0]


def renew(tabs: QuerySet[Tab], seconds: float) -> None:
    expires_at = timezone.now() + timedelta(seconds=seconds)
    with transaction.atomic():
        # A locked tab is being mounted or written to. The next renewal comes well within its lease.
        found = dict(tabs.select_for_update(no_key=True, skip_locked=True).values_list("id", "present"))
        Tab.objects.filter(pk__in=found).update(expires_at=expires_at, present=True)
        if returned := [pk for pk, present in found.items() if not present]:
            shown_again = WidgetState.objects.filter(tab__in=returned, mounted=True)
            shown_again.update(dirty=True, drained_at=None, updated_at=Now(), action="")
            transaction.on_commit(outbox.wake)


def renew_sockets(tab_ids: Iterable[int]) -> None:
    renew(Tab.objects.filter(pk__in=list(tab_ids)), options().SOCKET_LEASE_SECONDS)


def touch(user_id: UserId, key: UUID) -> None:
    """Extend the lease of a tab that lives by HTTP requests. One with a socket's widgets is left alone."""
    with_socket = WidgetState.objects.filter(user_id=user_id, tab__key=key, mounted=True, epoch__gt=0)
    if not with_socket.exists():
        renew(Tab.objects.filter(user_id=user_id, key=key), options().HTTP_LEASE_SECONDS)


def take_over(user_id: UserId, key: UUID) -> Tab:
    """Begin a new epoch, so that the writes of earlier mounts are refused. Needs a transaction."""
    tab = lock(user_id, key)
    # The action's result is awaited, or the page would send its command again and run it twice.
    if not Tab.objects.select_for_update(skip_locked=True).filter(pk=tab.pk).values("id"):
        raise Busy()
    tab.epoch += 1
    # The page may be another. Its scripts register theirs again.
    tab.actions = []
    tab.save(update_fields=["epoch", "actions"])
    tab.states.filter(epoch__gt=0).update(epoch=tab.epoch)
    renew_sockets([tab.pk])
    return tab


def hold(tab_id: int, epoch: int) -> None:
    """Keep other mounts out until the transaction ends."""
    with connection.cursor() as cursor:
        cursor.execute(HOLD, [f"{options().ACTION_SECONDS + GRACE.seconds}s", tab_id, epoch])
        if not cursor.rowcount:
            raise Superseded()


def release(tab_id: int, epoch: int) -> None:
    """End the lease, unless the tab has been mounted again."""
    Tab.objects.filter(pk=tab_id, epoch=epoch).update(expires_at=timezone.now() + GRACE)


def look(tab_id: int, epoch: int, loaded: bool, *, path: str, title: str, **view: object) -> None:
    """Store what the browser says is on screen. A new page goes into history."""
    tabs = Tab.objects.filter(pk=tab_id, epoch=epoch)
    path, title = redact_text(path)[:500], redact_text(title)[:200]
    with transaction.atomic():
        # A page that changes its address and keeps its title, as opening a drawer does, is the same page.
        elsewhere = tabs.exclude(path=path) if loaded else tabs.exclude(path=path).exclude(title=title)
        moved = elsewhere.values("user_id", tab_key=F("key")).first()
        tabs.update(path=path, title=title, **view)
        if moved:
            summary = f"Opened {title or path}"
            outbox.announce(
                [Event(**moved, kind=Kind.NAVIGATED, widget_type="page", label=title, summary=summary)]
            )


@transaction.atomic
def expire() -> None:
    """Announce the widgets of tabs whose lease has ended as deleted. Their rows wait for a remount."""
    ended = Tab.objects.filter(present=True, expires_at__lte=timezone.now())
    ids = list(
        ended.select_for_update(no_key=True, skip_locked=True).values_list("id", flat=True)[:EXPIRE_BATCH]
    )
    if not ids:
        return
    states = WidgetState.objects.filter(tab__in=ids, mounted=True)
    shown = states.select_related("tab").defer(*CONTENTS)
    outbox.announce([outbox.event_of(state, Kind.DELETED) for state in shown])
    states.update(dirty=False)
    Tab.objects.filter(pk__in=ids).update(present=False)


def prune() -> None:
    cutoff = timezone.now() - timedelta(hours=options().RESTORE_HOURS)
    Tab.objects.filter(present=False, expires_at__lt=cutoff).delete()
    WidgetState.objects.filter(mounted=False, updated_at__lt=cutoff).delete()
    AsideState.objects.filter(at__lt=cutoff).delete()
