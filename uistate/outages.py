"""Which of the site's parts is down, and what that means to the person at the page."""

from contextlib import suppress

import psycopg
from django import db
from kombu.exceptions import OperationalError as BrokerError
from redis import RedisError

from .caching import cache

WORKER_KEY = "samepage.worker"
DATABASE_DOWN = (db.OperationalError, db.InterfaceError, psycopg.OperationalError, psycopg.InterfaceError)
SERVICE_DOWN = (*DATABASE_DOWN, RedisError, BrokerError)

NO_DATABASE = "The database is unavailable. What you type is kept, and is saved when it is back."
NO_BROKER = "The message broker is unavailable. Changes are saved, but answers and search must wait."
NO_WORKER = "No worker is ready. Changes are saved, but answers and search must wait."


def in_background() -> str:
    """A sentence if background work is at a standstill, or else nothing."""
    with suppress(RedisError):
        return "" if cache.has_key(WORKER_KEY) else NO_WORKER
    return NO_BROKER
