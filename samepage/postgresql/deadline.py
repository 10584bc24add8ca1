"""A statement may take as long as it needs, provided that the server shows signs of life meanwhile."""

import time
from functools import partial
from typing import Any, TypeVar

import psycopg
from django.db import DEFAULT_DB_ALIAS
from django.db.backends.base.base import BaseDatabaseWrapper
from django.db.backends.signals import connection_created
from django.dispatch import receiver
from psycopg.abc import PQGen
from psycopg.errors import ConnectionTimeout, DiskFull
from psycopg.pq import ConnStatus, TransactionStatus

from samepage_core.services import outages
from samepage_core.services.liveness import Watch

SLOW_SECONDS = 1
SILENCE_SECONDS = 4
NO_ANSWER = "PostgreSQL does not answer."

T = TypeVar("T")

_watches: dict[tuple[str, ...], Watch] = {}


def _answers(params: dict[str, Any]) -> bool:
    try:
        # A pooler accepts the connection by itself, so it takes a query to hear from the server.
        with psycopg.connect(**params) as probe:
            probe.execute("SELECT 1")
    except psycopg.Error as error:
        return not isinstance(error, ConnectionTimeout)
    return True


def watch_of(database: BaseDatabaseWrapper) -> Watch:
    """One for each server, shared by all threads."""
    server = tuple(str(database.settings_dict[part]) for part in ("HOST", "PORT", "NAME"))
    if server not in _watches:
        _watches.setdefault(server, Watch(partial(_answers, database.get_connection_params())))
    return _watches[server]


class Deadline:
    """Stands in for a connection's `wait`, through which psycopg does all of its waiting.

    That method is private, but no timeout of libpq's or the server's fires while the server is stopped.
    """

    def __init__(self, connection: psycopg.Connection, watch: Watch) -> None:
        self.pgconn = connection.pgconn
        self.wait = connection.wait
        self.watch = watch
        self.busy_since = 0.0

    def __call__(self, steps: PQGen[T], *args: Any, **kwargs: Any) -> T:
        if self.pgconn.transaction_status == TransactionStatus.IDLE:
            self.busy_since = time.monotonic()
        try:
            return self.wait(self.watched(steps), *args, **kwargs)
        except DiskFull:
            outages.report_full_disk()
            raise
        except psycopg.DatabaseError as error:
            # An idle timeout, or a reply that a pooler cut short, has the class of a fault in the query.
            if self.pgconn.status == ConnStatus.BAD and not isinstance(error, psycopg.OperationalError):
                raise psycopg.OperationalError("The connection to PostgreSQL was lost.") from error
            raise

    def watched(self, steps: PQGen[T]) -> PQGen[T]:
        started = time.monotonic()
        try:
            wanted = next(steps)
            while True:
                # psycopg resumes us ten times a second, even with nothing ready.
                if ready := (yield wanted):
                    self.watch.hear()
                elif time.monotonic() - started > SLOW_SECONDS:
                    self.check()
                wanted = steps.send(ready)
        except StopIteration as done:
            return done.value

    def check(self) -> None:
        self.watch.ask()
        # A migration or an import that has run for minutes is worth as long a wait.
        invested = self.watch.heard_at - self.busy_since
        if self.watch.silent_seconds() > max(SILENCE_SECONDS, invested):
            self.pgconn.finish()
            raise psycopg.OperationalError(NO_ANSWER)


def impose(database: BaseDatabaseWrapper, connection: object) -> None:
    if isinstance(connection, psycopg.Connection) and not isinstance(connection.wait, Deadline):
        connection.wait = Deadline(connection, watch_of(database))  # type: ignore[assignment]


@receiver(connection_created)
def on_a_hosts_backend(connection: BaseDatabaseWrapper, **kwargs: object) -> None:
    if connection.alias == DEFAULT_DB_ALIAS:
        impose(connection, connection.connection)
