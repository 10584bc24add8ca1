"""A tab's WebSocket: the only writer of that tab's widget state."""

import asyncio
import re
import time
from collections.abc import Awaitable, Callable
from contextlib import suppress
from functools import partial
from itertools import chain
from typing import Any, TypeVar

from channels.generic.websocket import AsyncWebsocketConsumer
from django.db import Error as DatabaseError
from django.utils import translation
from django.utils.translation import gettext, gettext_noop

from samepage_core import metrics
from samepage_core.database.threads import in_thread, in_users_thread
from samepage_core.errors import Refused, TooFast
from samepage_core.messaging import notices
from samepage_core.messaging.hub import OUTAGE, hub
from samepage_core.messaging.loops import per_loop
from samepage_core.services.outages import DATABASE_DOWN, NO_DATABASE, is_lock_timeout
from uistate.options import options
from uistate.store import batching, presence, writes
from uistate.store.writes import Superseded

from . import proposals
from .browser import language
from .engine import commands, protocol
from .engine.page import Page
from .engine.protocol import Command, Mount, Reply, View
from .proposals import approved

T = TypeVar("T")

# The page takes a socket that has been silent for half a minute to be dead.
SIGN_OF_LIFE_SECONDS = 5
BUSY_SECONDS = 0.25
RETRY_SECONDS = 2
HELD_UP = gettext_noop(
    "Another change is holding up this page. What you type is kept, and is saved when that ends."
)
_COMMAND_ID = re.compile(rb'"id": ?(\d{1,15})')


class Overdue(Refused):
    def __init__(self) -> None:
        message = gettext("That took more than %(seconds)s seconds, so it was given up.")
        super().__init__(message % {"seconds": options().ACTION_SECONDS})


class TabConsumer(AsyncWebsocketConsumer):
    page: Page | None = None
    catching_up: asyncio.Task[None] | None = None
    announcing: asyncio.Task[None] | None = None
    closed = False
    language: str | None = None

    async def __call__(self, scope: Any, receive: Callable[[], Awaitable[dict]], send: Callable) -> None:
        # Channels' own loop costs tasks and a thread hop per message, and a subscription per socket.
        # Its `accept` and `close` rely on these two attributes, which that loop would have set.
        self.scope, self.base_send = scope, send
        # Held by the one command or reload that may touch the page.
        self.turn = asyncio.Lock()
        # Keeps the frames of one reply together.
        self.sending = asyncio.Lock()
        self.heard: list[tuple[str, int]] = []
        try:
            while (event := await receive())["type"] != "websocket.disconnect":
                if event["type"] == "websocket.connect":
                    await self.connect()
                elif not self.closed:
                    frame = event.get("bytes") or (event.get("text") or "").encode()
                    async with self.turn:
                        await self.guarded(self.handle(frame))
        finally:
            await self.leave()

    async def connect(self) -> None:
        # Refusing before accepting would give the browser no reason, and it would retry for ever.
        await self.accept()
        if not self.scope["user"].is_authenticated:
            return await self.end(protocol.SIGNED_OUT)
        try:
            await hub().join(self.scope["user"].pk, self)
        except TooFast as refusal:
            return await self.end(protocol.REFUSED, str(refusal))
        # A notice that was sent between the handshake and joining was not heard.
        await self.guarded(self.react([(notices.ACCESS, 0)]))

    async def leave(self) -> None:
        self.closed = True
        hub().leave(self.scope["user"].pk, self)
        if self.page:
            with suppress(*DATABASE_DOWN):
                release = partial(presence.release, self.page.tab_id, self.page.epoch)
                await in_users_thread(self.scope["user"].pk, release)

    async def end(self, code: int, error: str = "") -> None:
        if error:
            await self.reply({"error": error})
        if not self.closed:
            self.closed = True
            await self.close(code)

    async def reply(self, reply: Reply) -> None:
        async with self.sending:
            for frame in protocol.frames(reply):
                if not self.closed:
                    await self.base_send({"type": "websocket.send", "text": frame})

    def told(self, outage: str) -> Reply:
        """The hub announces an outage to all sockets at once, outside any of their languages."""
        with translation.override(self.language):
            return {"outage": gettext(outage)}

    async def in_thread(self, function: Callable[..., T], *args: object) -> T:
        """Pings are not read meanwhile, so the page is sent signs of life unasked."""
        work = asyncio.create_task(in_users_thread(self.scope["user"].pk, partial(function, *args)))
        # Its failure is of no interest to a socket that has stopped waiting.
        work.add_done_callback(lambda done: done.cancelled() or done.exception())
        deadline = time.monotonic() + options().ACTION_SECONDS
        while not work.done():
            if (left := deadline - time.monotonic()) <= 0:
                if self.page:
                    self.page.abandoned = True
                raise Overdue()
            await asyncio.wait([work], timeout=min(left, SIGN_OF_LIFE_SECONDS))
            if not work.done():
                await self.reply({})
        return work.result()

    async def guarded(self, work: Awaitable[None]) -> None:
        try:
            await work
        except Superseded:
            await self.end(protocol.SUPERSEDED)
        except commands.SignedOut:
            await self.end(protocol.SIGNED_OUT)
        except Overdue:
            await self.end(protocol.TRY_AGAIN)
        except DATABASE_DOWN as error:
            await self.reply(self.told(HELD_UP if is_lock_timeout(error) else hub().outage or NO_DATABASE))
            # The commit may or may not have happened. Mounting again finds out, and the command is resent.
            await self.end(protocol.TRY_AGAIN)

    async def handle(self, frame: bytes) -> None:
        arrived = time.perf_counter()
        try:
            protocol.count_message(self.scope["user"].pk)
            message = protocol.parse(frame)
            if isinstance(message, Mount):
                return await self.mount(message)
            if self.page is None:
                raise Refused("Send a mount message first.")
        except Refused as refusal:
            return await self.refuse(frame, refusal)
        if isinstance(message, Command):
            await self.reply({"id": message.id, **await self.answer(self.page, message)})
            metrics.event_seconds.observe(time.perf_counter() - arrived)
            if self.page.abandoned:
                await self.end(protocol.TRY_AGAIN)
        elif isinstance(message, View):
            await self.in_thread(self.page.look, message)
        else:
            await self.reply({"type": "pong", "versions": self.page.versions})

    async def refuse(self, frame: bytes, refusal: Refused) -> None:
        reply: Reply = {"error": str(refusal)}
        if found := _COMMAND_ID.search(frame[:200]):
            reply["id"] = int(found[1])
        if isinstance(refusal, TooFast):
            reply["retryAfter"] = refusal.retry_after
        await self.reply(reply)

    async def mount(self, message: Mount) -> None:
        self.language = language.supported(message.language)
        translation.activate(self.language)
        try:
            page = self.page = await self.take_over(message)
        except Refused as refusal:
            return await self.end(protocol.REFUSED, str(refusal))
        _start_renewing()
        html = {instance: rendering.html for instance, rendering in page.widgets.items()}
        mounted = {"type": "mounted", "command": page.command, "html": html, "versions": page.versions}
        await self.reply(mounted | self.told(hub().outage))
        await self.run_approved(page)

    async def take_over(self, message: Mount) -> Page:
        """Waits, holding no thread, for an action that the tab's last socket left running."""
        deadline = time.monotonic() + 2 * options().ACTION_SECONDS
        while time.monotonic() < deadline:
            with suppress(presence.Busy):
                return await self.in_thread(Page.mount, self.scope["user"], message)
            await self.reply({})
            await asyncio.sleep(BUSY_SECONDS)
        raise Refused(gettext("This tab is still busy with an earlier action. Open the page in a new tab."))

    async def answer(self, page: Page, command: Command) -> Reply:
        if command.id <= page.command:
            return {}
        try:
            return await self.execute(page, command)
        except Exception as failure:
            error = commands.reason_for(failure)
        if page.abandoned:
            return {"error": error}
        await self.in_thread(page.record_failure, command)
        return await self.in_thread(page.after_failure, command.widget) | {"error": error}

    async def execute(self, page: Page, command: Command) -> Reply:
        if command.via == "persona":  # which only an approved proposal may claim
            command.via = "click"
        before = page.find(command)
        action = commands.find_action(before, command.action)
        if action.takes_context:
            return await self.in_thread(page.execute, command)
        if commands.has_proved_quick(action):
            after = commands.run_timed(before, action, command.args)
        else:
            after = await self.in_thread(commands.run_on_trial, before, action, command.args)
        if after.children != before.children:
            return await self.in_thread(
                page.transact, lambda widgets: widgets.update({command.widget: after}), command
            )
        write = page.write(after, page.widgets, before.projection.problems, command)
        if (version := await batching.commit(write)) is None:
            versions = await self.in_thread(writes.save, [write])
            version = versions[write.instance]
        return page.accept(before, after, write, version)

    def hear(self, topic: str, notice_id: int) -> None:
        if topic == OUTAGE and self.page:
            # Out of turn, because the command whose turn it is may be waiting for the part that hangs.
            self.announcing = asyncio.create_task(self.reply(self.told(hub().outage)))
            return
        self.heard.append((topic, notice_id))
        if self.catching_up is None:
            self.catching_up = asyncio.create_task(self.catch_up())

    async def catch_up(self) -> None:
        """Notices that arrive during a reload are answered by one more."""
        if self.language:
            translation.activate(self.language)
        try:
            while self.heard and not self.closed:
                async with self.turn:
                    heard, self.heard = self.heard, []
                    await self.guarded(self.react(heard))
        finally:
            self.catching_up = None

    async def react(self, heard: list[tuple[str, int]]) -> None:
        topics = {topic for topic, _ in heard}
        if notices.ACCESS in topics and not await self.scope["still_allowed"]():
            await self.end(protocol.SIGNED_OUT)
        if self.closed or (page := self.page) is None:
            return
        news = {topic for topic, notice_id in heard if notice_id not in page.echoes}
        if page.watches(news) and (reply := await self.in_thread(page.refresh, news)):
            await self.reply(reply)
        if proposals.TOPIC in topics:
            await self.run_approved(page)

    async def run_approved(self, page: Page) -> None:
        while (reply := await self.in_thread(approved.run_next, page)) is not None:
            await self.reply(reply)


async def _renew_leases() -> None:
    """Of all the tabs whose sockets this process holds, in one statement."""
    while True:
        listeners = chain.from_iterable(hub().members.values())
        sockets = [listener for listener in listeners if isinstance(listener, TabConsumer)]
        try:
            if tab_ids := [socket.page.tab_id for socket in sockets if socket.page and not socket.closed]:
                await in_thread(presence.renew_sockets, tab_ids)
            await asyncio.sleep(options().SOCKET_LEASE_SECONDS / 4)
        except DatabaseError:
            await asyncio.sleep(RETRY_SECONDS)


_start_renewing = per_loop(lambda: asyncio.create_task(_renew_leases()))
