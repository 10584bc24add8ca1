"""Locks in PostgreSQL, which end with the process that holds them."""

import time
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

from django.contrib.auth import get_user_model
from django.db import connection
from django.db.models import QuerySet


def lock_user(user_id: Any) -> None:
    """Until the transaction ends, other writers that do the same for this user wait."""
    get_user_model()._default_manager.select_for_update(no_key=True).filter(pk=user_id).exists()


@contextmanager
def exclusive(name: str) -> Iterator[bool]:
    """Yield whether this caller, among all processes, holds `name`. Never waits."""
    key = zlib.crc32(f"samepage.{name}".encode())
    with connection.cursor() as cursor:
        cursor.execute("SELECT pg_try_advisory_lock(%s)", [key])
        (held,) = cursor.fetchone()
    try:
        yield held
    finally:
        if held:
            with connection.cursor() as cursor:
                cursor.execute("SELECT pg_advisory_unlock(%s)", [key])


@contextmanager
def waited_for(name: str) -> Iterator[None]:
    """Polls, because a statement that waited for the lock would hold up the holder's concurrent index."""
    while True:
        with exclusive(name) as held:
            if held:
                yield
                return
        time.sleep(0.2)


def work_off(name: str, pending: QuerySet, step: Callable[[], object]) -> None:
    """Repeat `step` until nothing is pending, unless another worker is doing so."""
    # Looked at again after each release: a caller turned away just before it relies on us.
    while pending.exists():
        with exclusive(name) as held:
            if not held:
                return
            step()
