"""Which of the site's parts is down, and what that means to the person at the page."""

from contextlib import suppress

import psycopg
from django import db

# The usual gettext_noop reads the settings, and the launcher imports this module before it names them.
from django.utils.translation.trans_null import gettext_noop
from kombu.exceptions import OperationalError as BrokerError
from psycopg import errors
from redis import RedisError

from .caching import cache

WORKER_KEY = "samepage.worker"
FULL_DISK_KEY = "samepage.full_disk"
FULL_DISK_SECONDS = 10
DATABASE_DOWN = (db.OperationalError, db.InterfaceError, psycopg.OperationalError, psycopg.InterfaceError)
SERVICE_DOWN = (*DATABASE_DOWN, RedisError, BrokerError)
_PASSING = (errors.DeadlockDetected, errors.SerializationFailure, errors.DiskFull, errors.OutOfMemory)

NO_DATABASE = gettext_noop(
    "The database is unavailable. What you type is kept, and is saved when it is back."
)
NO_SPACE = gettext_noop(
    "The database's disk is full. What you type is kept, and is saved when there is room."
)
NO_BROKER = gettext_noop(
    "The message broker is unavailable. Changes are saved, but answers and search must wait."
)
NO_WORKER = gettext_noop("No worker is ready. Changes are saved, but answers and search must wait.")
SERVICE_IS_DOWN = "The database or the broker is unavailable. Try again shortly."
LOCKED = gettext_noop("Another change to this is taking too long, so yours was not made. Try again shortly.")


def is_outage(error: BaseException) -> bool:
    """After a rollback: whether the database failed, rather than one query, which would only fail again."""
    if not isinstance(error, DATABASE_DOWN):
        return False
    return isinstance(error.__cause__, _PASSING) or not db.connection.is_usable()


def is_lock_timeout(error: BaseException) -> bool:
    return isinstance(error.__cause__, errors.LockNotAvailable)


def report_full_disk() -> None:
    """Tell every process, for the next few seconds. Only a write shows it, and reads go on working."""
    with suppress(RedisError):
        cache.set(FULL_DISK_KEY, True, FULL_DISK_SECONDS)


def in_background() -> str:
    """A sentence if background work is at a standstill, or else nothing."""
    with suppress(RedisError):
        reports = cache.get_many([WORKER_KEY, FULL_DISK_KEY])
        if FULL_DISK_KEY in reports:
            return NO_SPACE
        return "" if WORKER_KEY in reports else NO_WORKER
    return NO_BROKER
