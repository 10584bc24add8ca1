"""Group commit: the writes of all of a process's sockets share one statement."""

import asyncio
from weakref import WeakKeyDictionary

import psycopg
from django.db import connection

from . import outbox
from .writes import UPSERT, Superseded, Write, encode

Waiting = tuple[Write, asyncio.Future[int]]


class Batcher:
    """While one batch is in flight, the next one gathers."""

    def __init__(self) -> None:
        self.gathered: list[Waiting] = []
        self.flushing: asyncio.Task[None] | None = None
        self.cursor: psycopg.AsyncCursor | None = None

    def submit(self, write: Write) -> asyncio.Future[int]:
        future: asyncio.Future[int] = asyncio.get_running_loop().create_future()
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
        try:
            cursor = await self.connect()
            await cursor.execute(UPSERT, [encode([write for write, _ in batch])], prepare=True)
            versions = {row[:3]: row[3] for row in await cursor.fetchall()}
        except psycopg.Error as error:
            if len(batch) > 1 and self.cursor and not self.cursor.connection.closed:
                # The statement was rolled back, perhaps for one write's fault. Let that one fail alone.
                for waiting in batch:
                    await self.commit([waiting])
                return
            for _, future in batch:
                if not future.done():
                    future.set_exception(error)
            return
        for write, future in batch:
            if future.done():
                continue
            if version := versions.get(write.identity):
                future.set_result(version)
            else:
                future.set_exception(Superseded())

    async def connect(self) -> psycopg.AsyncCursor:
        if self.cursor is None or self.cursor.connection.closed:
            params = connection.get_connection_params()
            for adapted_for_django in ("cursor_factory", "context", "prepare_threshold"):
                params.pop(adapted_for_django, None)
            self.cursor = (await psycopg.AsyncConnection.connect(**params, autocommit=True)).cursor()
        return self.cursor


_batchers: WeakKeyDictionary[asyncio.AbstractEventLoop, Batcher] = WeakKeyDictionary()


def commit(write: Write) -> asyncio.Future[int]:
    """Resolves to the new version once the write is durable."""
    loop = asyncio.get_running_loop()
    if loop not in _batchers:
        _batchers[loop] = Batcher()
    return _batchers[loop].submit(write)
