from collections.abc import Iterable

from django.db.backends.postgresql import base, client
from psycopg import Connection, OperationalError
from psycopg_pool import ConnectionPool

from samepage_core.services import wanted

from . import deadline


class DatabaseClient(client.DatabaseClient):
    def runshell(self, parameters: Iterable[str]) -> None:
        wanted.send(None)
        super().runshell(parameters)


class DatabaseWrapper(base.DatabaseWrapper):
    """Checks each pooled connection, and replaces them all once one is dead.

    The pool's own check sleeps longer after each dead one, so requests would time out after a restart.
    """

    client_class = DatabaseClient
    pool: ConnectionPool | None

    def get_new_connection(self, conn_params: dict[str, object]) -> Connection:
        wanted.send(None)
        self.fail_if_hung()
        connection = super().get_new_connection(conn_params)
        if self.pool:
            deadline.impose(self, connection)
            try:
                self.pool.check_connection(connection)
            except OperationalError:
                self.pool.putconn(connection)
                self.pool.drain()
                self.fail_if_hung()
                return super().get_new_connection(conn_params)
        return connection

    def fail_if_hung(self) -> None:
        """Once one caller has waited in vain, the others need not."""
        if deadline.watch_of(self).silent_seconds() > deadline.SILENCE_SECONDS:
            raise OperationalError(deadline.NO_ANSWER)
