"""Locks in PostgreSQL. Each ends with a transaction, and so with its process, even behind a pooler."""

import threading
import zlib
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from typing import Any

from django.contrib.auth import get_user_model
from django.db import DEFAULT_DB_ALIAS, connection, connections
from django.db.models import QuerySet

from ..errors import Unavailable
from ..services.polling import attempts

USER_WAIT_SECONDS = 20
# The holder may be a migration or the import of a large catalog.
TURN_WAIT_SECONDS = 2 * 60 * 60

LIMIT_WAITS = "SELECT set_config('lock_timeout', %s, true) WHERE current_setting('lock_timeout') = '0'"
BEGIN = "BEGIN ISOLATION LEVEL READ COMMITTED; SET LOCAL idle_in_transaction_session_timeout = 0"

_thread = threading.local()


def lock_user(user_id: Any) -> None:
    """Until the transaction ends, other writers that do the same for this user wait, for a limited time."""
    user = get_user_model()._default_manager.filter(pk=user_id)
    if not user.select_for_update(no_key=True, skip_locked=True).exists():
        with connection.cursor() as cursor:
            cursor.execute(LIMIT_WAITS, [f"{USER_WAIT_SECONDS}s"])
        user.select_for_update(no_key=True).exists()


@contextmanager
def _between(cursor: Any, opening: str, ending: str) -> Iterator[None]:
    cursor.execute(opening)
    try:
        yield
    finally:
        cursor.execute(ending)


@contextmanager
def _holder() -> Iterator[Any]:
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
