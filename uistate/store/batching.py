"""Group commit: the writes of all of a process's sockets share one statement."""

import asyncio
import os
import socket
from contextlib import suppress

import psycopg
from django.db import connection

from samepage_core.messaging.loops import per_loop

from . import outbox
from .writes import UPSERT_UNLOCKED, Write, encode

# A batch waits for no lock, so one that takes this long has met a server that hangs.
PATIENCE_SECONDS = 8

Waiting = tuple[Write, asyncio.Future[int | None]]


def _cut(cursor: psycopg.AsyncCursor) -> None:
    """Fail the statement in flight. Cancelling it would wait for the server again."""
    with suppress(OSError, psycopg.Error), socket.socket(fileno=os.dup(cursor.connection.fileno())) as wire:
        wire.shutdown(socket.SHUT_RDWR)


class Batcher:
    """While one batch is in flight, the next one gathers."""

    def __init__(self) -> None:
        self.gathered: list[Waiting] = []
        self.flushing: asyncio.Task[None] | None = None
        self.cursor: psycopg.AsyncCursor | None = None
        self.prepares = False

    def submit(self, write: Write) -> asyncio.Future[int | None]:
        future: asyncio.Future[int | None] = asyncio.get_running_loop().create_future()
        self.gathered.append((write, future))
        if self.flushing is None:
            self.flushing = asyncio.create_task(self.flush())
        return future

    async def flush(self) -> None:
        try:
            while self.gathered:
                batch, self.gathered = self.gathered, []
                await self.commit(batch)
                outbox.wake()
        finally:
            self.flushing = None

    async def commit(self, batch: list[Waiting]) -> None:
        versions = {}
        try:
            cursor = await self.connect()
            rows = await self.query(cursor, UPSERT_UNLOCKED, encode([write for write, _ in batch]))
            versions = {row[:3]: row[3] for row in rows}
        except psycopg.Error as error:
            # With the connection still open, the statement was rolled back, perhaps for one write's fault.
            if self.cursor is None or self.cursor.connection.closed:
                for _, future in batch:
                    if not future.done():
                        future.set_exception(error)
        for write, future in batch:
            if not future.done():
                future.set_result(versions.get(write.identity))

    async def query(self, cursor: psycopg.AsyncCursor, statement: str, *params: str) -> list[tuple]:
        deadline = asyncio.get_running_loop().call_later(PATIENCE_SECONDS, _cut, cursor)
        try:
            await cursor.execute(statement, params, prepare=self.prepares)
            return await cursor.fetchall()
        finally:
            deadline.cancel()

    async def connect(self) -> psycopg.AsyncCursor:
        if self.cursor is None or self.cursor.connection.closed:
            params = connection.get_connection_params()
            params["connect_timeout"] = PATIENCE_SECONDS
            for adapted_for_django in ("cursor_factory", "context", "prepare_threshold"):
                params.pop(adapted_for_django, None)
            self.cursor = (await psycopg.AsyncConnection.connect(**params, autocommit=True)).cursor()
            # A pooler makes up the process id that it reports, and may lose a prepared statement.
            self.prepares = False
            [(backend,)] = await self.query(self.cursor, "SELECT pg_backend_pid()")
            self.prepares = backend == self.cursor.connection.info.backend_pid
        return self.cursor


_batcher = per_loop(Batcher)


async def commit(write: Write) -> int | None:
    """The new version once the write is durable, or None if it is not stored and must be tried alone."""
    # A new event row waits for a lock on its user's row, such as the erasure of an account holds.
    if write.event:
        return None
    return await _batcher().submit(write)
