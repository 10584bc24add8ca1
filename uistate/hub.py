"""What a web process does once for all of its sockets: hear notices, and catch up on those it missed."""

import asyncio
import logging
import time
from collections.abc import Awaitable
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import timedelta
from typing import Any, Protocol, TypeVar
from weakref import WeakKeyDictionary

from channels.layers import get_channel_layer
from django.db import Error as DatabaseError
from django.utils import timezone
from redis import RedisError

from . import metrics, notices, outages, presence
from .conf import ALIAS, options
from .errors import TooFast
from .threads import in_thread

PULSE_SECONDS = 2
HUNG_SECONDS = 5
# A notice is visible only once its transaction commits, which is some time after it was dated.
LOOK_BACK = timedelta(seconds=30)
BURST_SECONDS = 2
# The topic on which listeners hear that `Hub.outage` has changed.
OUTAGE = "outage"

T = TypeVar("T")
logger = logging.getLogger(__name__)


class Listener(Protocol):
    def hear(self, topic: str, notice_id: int) -> None: ...

    @property
    def leased_tab(self) -> int | None: ...


@dataclass(slots=True)
class Member:
    """One user's sockets in this process. They share one allowance of messages."""

    listeners: set[Listener] = field(default_factory=set)
    spent: float = 0
    spent_at: float = 0

    def spend(self) -> None:
        rate, now = options().MAX_COMMANDS_PER_SECOND, time.monotonic()
        self.spent, self.spent_at = max(0, self.spent - (now - self.spent_at) * rate), now
        if self.spent >= rate * BURST_SECONDS:
            raise TooFast(f"A user may send at most {rate} messages a second.")
        self.spent += 1


class Hub:
    def __init__(self) -> None:
        self.members: dict[str, Member] = {}
        self.heard: set[int] = set()
        self.polled_at = timezone.now()
        self.outage = ""
        self.subscribed = asyncio.Event()
        metrics.sockets.set_function(lambda: len(self.listeners()))
        self.tasks = [asyncio.create_task(self.listen()), asyncio.create_task(self.pulse())]

    async def join(self, user_id: Any, listener: Listener) -> Member:
        if not self.subscribed.is_set():
            with suppress(TimeoutError):
                await asyncio.wait_for(self.subscribed.wait(), 1)
        member = self.members.setdefault(str(user_id), Member())
        if len(member.listeners) >= (most := options().MAX_SOCKETS_PER_USER):
            raise TooFast(f"A user may have at most {most} sockets open.")
        member.listeners.add(listener)
        return member

    def leave(self, user_id: Any, listener: Listener) -> None:
        if member := self.members.get(str(user_id)):
            member.listeners.discard(listener)
            if not member.listeners:
                del self.members[str(user_id)]

    def listeners(self) -> list[Listener]:
        return [listener for member in list(self.members.values()) for listener in list(member.listeners)]

    def announce(self, outage: str) -> None:
        if outage != self.outage:
            self.outage = outage
            logger.warning(outage.partition(".")[0] or "All parts are ready again")
            for listener in self.listeners():
                listener.hear(OUTAGE, 0)

    def deliver(self, notice_id: int, user_id: Any, topic: str) -> None:
        if (member := self.members.get(str(user_id))) and notice_id not in self.heard:
            self.heard.add(notice_id)
            for listener in member.listeners:
                listener.hear(topic, notice_id)

    async def listen(self) -> None:
        layer = get_channel_layer(ALIAS)
        while True:
            try:
                channel = await layer.new_channel()
                await layer.group_add(notices.GROUP, channel)
                self.subscribed.set()
                while True:
                    message = await layer.receive(channel)
                    self.deliver(message["id"], message["user"], message["topic"])
            except (RedisError, OSError):
                await asyncio.sleep(PULSE_SECONDS)

    async def pulse(self) -> None:
        renewed_at = time.monotonic()
        while True:
            await asyncio.sleep(PULSE_SECONDS)
            try:
                if self.members or self.outage:
                    await self.unless_hung(self.catch_up(), outages.NO_DATABASE)
                if time.monotonic() - renewed_at > options().SOCKET_LEASE_SECONDS / 4:
                    await self.unless_hung(self.renew_leases(), outages.NO_DATABASE)
                    renewed_at = time.monotonic()
                if self.members or self.outage:
                    self.announce(await self.unless_hung(in_thread(outages.in_background), outages.NO_BROKER))
                else:
                    self.polled_at = timezone.now()
            except DatabaseError:
                self.announce(outages.NO_DATABASE)

    async def unless_hung(self, work: Awaitable[T], outage: str) -> T:
        """Announce `outage` if the work is slow, well before its own deadline fails it."""
        alarm = asyncio.get_running_loop().call_later(HUNG_SECONDS, self.announce, outage)
        try:
            return await work
        finally:
            alarm.cancel()

    async def catch_up(self) -> None:
        started, earlier = timezone.now(), set(self.heard)
        recent = await in_thread(notices.since, self.polled_at - LOOK_BACK)
        for notice in recent:
            self.deliver(*notice)
        self.heard -= earlier - {notice[0] for notice in recent}
        self.polled_at = started

    async def renew_leases(self) -> None:
        if tabs := [tab for listener in self.listeners() if (tab := listener.leased_tab)]:
            await in_thread(presence.renew_sockets, tabs)


_hubs: WeakKeyDictionary[asyncio.AbstractEventLoop, Hub] = WeakKeyDictionary()


def hub() -> Hub:
    loop = asyncio.get_running_loop()
    if loop not in _hubs:
        _hubs[loop] = Hub()
    return _hubs[loop]
