"""How `uistate` reaches the packages above it."""

import logging
from collections.abc import Callable, Hashable

from asgiref.sync import async_to_sync, iscoroutinefunction
from django.db import connection, transaction
from django.dispatch import Signal

from samepage_core.services.outages import is_lock_timeout, is_outage

Receiver = Callable[..., object]

logger = logging.getLogger(__name__)


def _delivered(receiver: Receiver, changes: list[object], named: dict[str, object]) -> bool:
    try:
        with transaction.atomic():
            receiver(changes=list(changes), **named)
            # Django defers these to the commit, where they would fail every receiver's work.
            connection.check_constraints()
    except Exception as error:
        # No fault of the receiver's: the whole batch is done again later.
        if is_outage(error) or is_lock_timeout(error) or not connection.is_usable():
            raise
        if len(changes) == 1:
            logger.exception("The receiver %r missed a change", receiver)
        return False
    return True


class BatchSignal(Signal):
    """Sent with `changes`, inside a transaction. Each receiver runs in a savepoint of its own."""

    def connect(
        self, receiver: Receiver, sender: object = None, weak: bool = True, dispatch_uid: Hashable = None
    ) -> None:
        synchronous = async_to_sync(receiver) if iscoroutinefunction(receiver) else receiver

        def isolated(changes: list[object], **named: object) -> None:
            if not _delivered(synchronous, changes, named) and len(changes) > 1:
                # One change that it chokes on must not cost it everyone else's.
                for change in changes:
                    _delivered(synchronous, [change], named)

        super().connect(isolated, sender, weak=False, dispatch_uid=dispatch_uid or receiver)

    def disconnect(
        self, receiver: Receiver | None = None, sender: object = None, dispatch_uid: Hashable = None
    ) -> bool:
        return super().disconnect(None, sender, dispatch_uid or receiver)


# Sent by a worker once widget changes are committed, with `changes`, a list of `models.Event`, oldest first.
# Receivers run in the transaction that marks the changes as handled, so their writes happen once.
# One that raises misses the change that it raised on, and the others are not affected.
states_changed = BatchSignal()

# With `entries`: history entries that were added or rewritten.
history_recorded = Signal()

# With `entries`: a queryset of history entries that are about to be deleted.
history_erasing = Signal()

# With `user_id`, in the transaction that erases their history: other copies of past screens must go too.
history_erased = Signal()

# With `user_id` and `widget_type`, as a widget begins to refuse its user: copies of what it showed must go.
access_lost = Signal()
