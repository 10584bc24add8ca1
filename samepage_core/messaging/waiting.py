"""Waiting, on the event loop, for another process to change a user's rows."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress

from ..users import UserId
from .hub import hub

LOOK_SECONDS = 2


class Bell:
    def __init__(self, topics: tuple[str, ...]) -> None:
        self.topics, self.event = topics, asyncio.Event()

    def hear(self, topic: str, notice_id: int) -> None:
        if topic in self.topics:
            self.ring()

    def ring(self) -> None:
        self.event.set()

    async def rung(self) -> None:
        """Also ends unrung after a short while, since not every change to a row sends a notice."""
        with suppress(TimeoutError):
            await asyncio.wait_for(self.event.wait(), LOOK_SECONDS)
        self.event.clear()


@asynccontextmanager
async def listening(user_id: UserId, *topics: str) -> AsyncIterator[Bell]:
    """Read the rows inside the block, and again after each `rung`, so that no change falls between."""
    bell = Bell(topics)
    await hub().join(user_id, bell)
    try:
        yield bell
    finally:
        hub().leave(user_id, bell)
