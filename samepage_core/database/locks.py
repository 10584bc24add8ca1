"""Locks in PostgreSQL. Each ends with a transaction, and so with its process, even behind a pooler."""

import re
import threading
import zlib
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass
from typing import Any

from django.contrib.auth import get_user_model
from django.db import DEFAULT_DB_ALIAS, connection, connections, transaction
from django.db.backends.utils import CursorWrapper
from django.db.models import QuerySet
from psycopg import ClientCursor

from ..errors import Unavailable
from ..services.polling import attempts
from ..users import UserId

USER_WAIT_SECONDS = 20
# The holder may be a migration or the import of a large catalog.
TURN_WAIT_SECONDS = 2 * 60 * 60

# For one transaction, which also holds behind a pooler. A host's own limit stands.
LIMIT_WAITS = "SELECT set_config('lock_timeout', '{}s', true) WHERE current_setting('lock_timeout') = '0'"
MAY_WAIT = re.compile(
    r"^\s*(?:INSERT|UPDATE|DELETE|WITH)\b|FOR (?:NO KEY |KEY )?(?:UPDATE|SHARE)|pg_advisory_", re.IGNORECASE
)
BEGIN = "BEGIN ISOLATION LEVEL READ COMMITTED; SET LOCAL idle_in_transaction_session_timeout = 0"

_thread = threading.local()


@dataclass(eq=False)
class _WaitLimit:
    """An execute wrapper that sets the limit ahead of each statement that may wait for a lock."""

    setting: str

    def __call__(
        self, execute: Callable[..., object], sql: object, params: object, many: bool, context: dict[str, Any]
    ) -> object:
        if not MAY_WAIT.search(str(sql)):
            return execute(sql, params, many, context)
        cursor = context["cursor"].cursor
        if isinstance(sql, str) and isinstance(cursor, ClientCursor) and not many:
            # Sent together, they cost one round trip and share a transaction, even under autocommit.
            result = execute(f"{self.setting}; {sql}", params, many, context)
            cursor.nextset()
            return result
        with transaction.atomic(savepoint=False):
            cursor.connection.execute(self.setting)
            return execute(sql, params, many, context)


@contextmanager
def limited_waits(seconds: float | None = None) -> Iterator[None]:
    """In this thread, a wait for a lock ends in an error that `outages.is_lock_timeout` recognises."""
    if any(isinstance(wrapper, _WaitLimit) for wrapper in connection.execute_wrappers):
        yield
        return
    with connection.execute_wrapper(_WaitLimit(LIMIT_WAITS.format(seconds or USER_WAIT_SECONDS))):
        yield


@limited_waits()
def lock_user(user_id: UserId) -> None:
    """Until the transaction ends, other writers that do the same for this user wait, for a limited time."""
    get_user_model()._default_manager.filter(pk=user_id).select_for_update(no_key=True).exists()


@contextmanager
def _between(cursor: CursorWrapper, opening: str, ending: str) -> Iterator[None]:
    cursor.execute(opening)
    try:
        yield
    finally:
        cursor.execute(ending)


@contextmanager
def _holder() -> Iterator[CursorWrapper]:
    """A cursor whose locks last for the block. It has a connection of its own, so the caller can commit."""
    if cursor := getattr(_thread, "cursor", None):
        with _between(cursor, "SAVEPOINT nested", "ROLLBACK TO nested; RELEASE nested"):
            yield cursor
        return
    with closing(connections.create_connection(DEFAULT_DB_ALIAS)) as own, own.cursor() as cursor:
        _thread.cursor = cursor
        try:
            with _between(cursor, BEGIN, "ROLLBACK"):
                yield cursor
        finally:
            _thread.cursor = None


@contextmanager
def exclusive(name: str) -> Iterator[bool]:
    """Yield whether this caller, among all processes, holds `name`. Never waits."""
    with _holder() as cursor:
        cursor.execute("SELECT pg_try_advisory_xact_lock(%s)", [zlib.crc32(f"samepage.{name}".encode())])
        yield cursor.fetchone()[0]


@contextmanager
def waited_for(name: str) -> Iterator[None]:
    """Polls, because a statement that waited for the lock would hold up the holder's concurrent index."""
    for _ in attempts(TURN_WAIT_SECONDS):
        with exclusive(name) as held:
            if held:
                yield
                return
    raise Unavailable("Another process has been at this work for hours. Restart it, and try again.")


def work_off(name: str, pending: QuerySet, step: Callable[[], object]) -> None:
    """Repeat `step` until nothing is pending, unless another worker is doing so."""
    # Looked at again after each release: a caller turned away just before it relies on us.
    while pending.exists():
        with exclusive(name) as held:
            if not held:
                return
            step()
