"""What a web process does once for all its callers: hear notices and replies, and watch for outages."""

import asyncio
import logging
from collections.abc import Awaitable
from contextlib import suppress
from datetime import timedelta
from typing import Any, Protocol, TypeVar

from channels.layers import get_channel_layer
from django.db import Error as DatabaseError
from django.utils import timezone

from .. import metrics
from ..database.threads import in_thread
from ..errors import TooFast
from ..options import ALIAS, options
from ..services import outages
from ..users import UserId
from . import notices
from .loops import per_loop

PULSE_SECONDS = 2
HUNG_SECONDS = 5
# A notice is visible only once its transaction commits, which is some time after it was dated.
LOOK_BACK = timedelta(seconds=30)
# The topic on which listeners hear that `Hub.outage` has changed.
OUTAGE = "outage"

# From a worker: either `result`, or `error` and `message`.
Reply = dict[str, Any]
BROKER_DOWN: Reply = {"error": "Unavailable", "message": outages.SERVICE_IS_DOWN}

T = TypeVar("T")
logger = logging.getLogger(__name__)


class Listener(Protocol):
    def hear(self, topic: str, notice_id: int) -> None: ...


class Hub:
    def __init__(self) -> None:
        self.members: dict[str, set[Listener]] = {}
        self.calls: dict[str, asyncio.Future[Reply]] = {}
        self.heard: set[int] = set()
        self.polled_at = timezone.now()
        self.outage = ""
        self.channel = ""
        self.subscribed = asyncio.Event()
        self.tasks = [asyncio.create_task(self.listen()), asyncio.create_task(self.pulse())]

    async def subscribes_within(self, seconds: float) -> bool:
        if not self.subscribed.is_set():
            with suppress(TimeoutError):
                await asyncio.wait_for(self.subscribed.wait(), seconds)
        return self.subscribed.is_set()

    async def join(self, user_id: UserId, listener: Listener) -> None:
        await self.subscribes_within(1)
        listeners = self.members.setdefault(str(user_id), set())
        if len(listeners) >= (most := options().MAX_SOCKETS_PER_USER):
            raise TooFast(f"A user may have at most {most} sockets open.")
        listeners.add(listener)
        metrics.sockets.inc()

    def leave(self, user_id: UserId, listener: Listener) -> None:
        if listener in (listeners := self.members.get(str(user_id), set())):
            listeners.remove(listener)
            metrics.sockets.dec()
            if not listeners:
                del self.members[str(user_id)]

    def announce(self, outage: str) -> None:
        if outage != self.outage:
            self.outage = outage
            logger.warning(outage.partition(".")[0] or "All parts are ready again")
            for listeners in self.members.values():
                for listener in listeners:
                    listener.hear(OUTAGE, 0)

    def deliver(self, notice_id: int, user_id: UserId, topic: str) -> None:
        if (listeners := self.members.get(str(user_id))) and notice_id not in self.heard:
            self.heard.add(notice_id)
            for listener in listeners:
                listener.hear(topic, notice_id)

    def answer(self, call_id: str, reply: Reply) -> None:
        if (call := self.calls.get(call_id)) and not call.done():
            call.set_result(reply)

    async def listen(self) -> None:
        """Nothing else may subscribe. While the layer reconnects, that fails with an error of any kind."""
        layer = get_channel_layer(ALIAS)
        while True:
            try:
                self.channel = self.channel or await layer.new_channel()
                await layer.group_add(notices.GROUP, self.channel)
                self.subscribed.set()
                while True:
                    message = await layer.receive(self.channel)
                    if "topic" in message:
                        self.deliver(message["id"], message["user"], message["topic"])
                    else:
                        self.answer(message["id"], message)
            except Exception as error:
                logger.warning("Listening to the broker failed: %s", type(error).__name__)
                await asyncio.sleep(PULSE_SECONDS)

    async def pulse(self) -> None:
        while True:
            await asyncio.sleep(PULSE_SECONDS)
            try:
                if self.members or self.calls or self.outage:
                    await self.unless_hung(self.catch_up(), outages.NO_DATABASE)
                    await self.look_at_broker()
                else:
                    self.polled_at = timezone.now()
            except DatabaseError:
                self.announce(outages.NO_DATABASE)

    async def look_at_broker(self) -> None:
        """A broker that has hung brings no reply, and no error either unless it is asked something."""
        self.announce(await self.unless_hung(in_thread(outages.in_background), outages.NO_BROKER))
        if self.outage == outages.NO_BROKER:
            for call_id in self.calls:
                self.answer(call_id, BROKER_DOWN)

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


hub = per_loop(Hub)
