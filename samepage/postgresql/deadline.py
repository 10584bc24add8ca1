"""A statement may take as long as it needs, provided that the server shows signs of life meanwhile."""

import time
from collections.abc import Generator
from functools import partial
from typing import Any

import psycopg
from django.db import DEFAULT_DB_ALIAS
from django.db.backends.signals import connection_created
from django.dispatch import receiver
from psycopg.errors import ConnectionTimeout, DiskFull
from psycopg.pq import TransactionStatus

from samepage_core.services import outages
from samepage_core.services.silence import Watch

SLOW_SECONDS = 1
SILENCE_SECONDS = 4
NO_ANSWER = "PostgreSQL does not answer."

_watches: dict[tuple[str, ...], Watch] = {}


def _answers(params: dict[str, Any]) -> bool:
    try:
        # A pooler accepts the connection by itself, so it takes a query to hear from the server.
        with psycopg.connect(**params) as probe:
            probe.execute("SELECT 1")
    except psycopg.Error as error:
        return not isinstance(error, ConnectionTimeout)
    return True


def watch_of(database: Any) -> Watch:
    """One for each server, shared by all threads."""
    server = tuple(str(database.settings_dict[part]) for part in ("HOST", "PORT", "NAME"))
    if server not in _watches:
        _watches.setdefault(server, Watch(partial(_answers, database.get_connection_params())))
    return _watches[server]


class Deadline:
    """Stands in for a connection's `wait`, through which psycopg does all of its waiting."""

    def __init__(self, connection: psycopg.Connection[Any], watch: Watch) -> None:
        self.pgconn, self.wait, self.watch = connection.pgconn, connection.wait, watch
        self.busy_since = 0.0

    def __call__(self, steps: Generator[Any, Any, Any], *args: Any, **kwargs: Any) -> Any:
        if self.pgconn.transaction_status == TransactionStatus.IDLE:
            self.busy_since = time.monotonic()
        try:
            return self.wait(self.watched(steps), *args, **kwargs)
        except DiskFull:
            outages.report_full_disk()
            raise

    def watched(self, steps: Generator[Any, Any, Any]) -> Generator[Any, Any, Any]:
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


def impose(database: Any, connection: Any) -> None:
    if isinstance(connection, psycopg.Connection) and not isinstance(connection.wait, Deadline):
        connection.wait = Deadline(connection, watch_of(database))  # type: ignore[assignment]


@receiver(connection_created)
def on_a_hosts_backend(connection: Any, **kwargs: Any) -> None:
    if connection.alias == DEFAULT_DB_ALIAS:
        impose(connection, connection.connection)
