"""Tabs that click, type, chat and search as a browser would, and remember what was acknowledged."""

import asyncio
import random
import uuid
from collections import Counter
from contextlib import suppress

import httpx
import orjson
from websockets.asyncio.client import connect
from websockets.exceptions import WebSocketException

from samepage.models import Token
from widgets.engine import protocol
from widgets.engine.diff import patch
from widgets.engine.rendering import Spec

from . import harness

KINDS = ["table", "basket", "tally", "chat", "search"]
QUESTIONS = ["What is in the basket?", "Which tasks are done?", "What am I looking at?"]
QUERIES = ["free code editor", "design tools under $20", "a database with an API"]
# The tally is kept in a column of 150 characters, and a user has two tabs.
MOST_MARKS = 70


class Tab:
    """The browser's half of the protocol: one command in flight, and resent under its id after a mount."""

    def __init__(self, user, cookie, urls, rng):
        self.user, self.cookie, self.urls, self.rng = user, cookie, urls, rng
        self.key, self.sequence, self.html, self.outages = uuid.uuid4(), 0, {}, set()
        self.counts, self.mounted, self.answered = Counter(), asyncio.Event(), asyncio.Event()
        self.socket = self.command = self.reply = self.outage = None

    async def stay_connected(self):
        while True:
            url, headers = self.rng.choice(self.urls), {"Cookie": self.cookie}
            address = url.replace("http", "ws") + "/ws/samepage/tab/"
            with suppress(WebSocketException, OSError):
                async with connect(
                    address, origin=url, additional_headers=headers, proxy=None, ping_interval=None
                ) as self.socket:
                    await self.converse()
            self.mounted.clear()
            await asyncio.sleep(self.rng.uniform(0.2, 2))

    async def converse(self):
        widgets = [protocol.sign(self.user.pk, Spec(kind, kind)) for kind in KINDS]
        await self.transmit({"type": "mount", "tab": self.key, "page": str(self.key), "widgets": widgets})
        async for frame in self.socket:
            reply = orjson.loads(frame)
            self.html |= reply.get("html", {})
            self.html |= {name: patch(self.html[name], diff) for name, diff in reply.get("patch", {}).items()}
            self.outage = reply.get("outage", self.outage)
            self.outages.add(self.outage)
            if "type" in reply:
                self.answered.set()
            if reply.get("type") == "mounted":
                self.mounted.set()
                self.counts["mounts"] += 1
                if self.command:
                    self.counts["resent"] += 1
                    await self.transmit(self.command)
            elif self.command and reply.get("id") == self.command["id"]:
                self.command = None
                self.reply.set_result(reply)

    async def transmit(self, message):
        with suppress(WebSocketException):
            await self.socket.send(orjson.dumps(message), text=True)

    async def send(self, widget, action, **args):
        self.sequence += 1
        self.command = {
            "id": self.sequence,
            "type": "command",
            "widget": widget,
            "action": action,
            "args": args,
        }
        self.reply = asyncio.get_running_loop().create_future()
        if self.mounted.is_set():
            await self.transmit(self.command)
        reply = await self.reply
        assert "error" not in reply, reply
        self.counts["commands"] += 1

    async def ping(self):
        """Answered after any reload that the server has begun."""
        self.answered.clear()
        await self.transmit({"type": "ping"})
        await self.answered.wait()

    async def remount(self):
        self.mounted.clear()
        await self.socket.close()
        await self.mounted.wait()


class Visitor(Tab):
    def __init__(self, user, cookie, token, urls, rng):
        super().__init__(user, cookie, urls, rng)
        self.headers = {"Authorization": f"Bearer {token}"}
        self.statuses, self.typed, self.marks, self.questions = ["open"] * 8, "", 0, []
        self.published = self.attempted = 0

    async def click(self, http):
        await self.send("table", "toggle", row=(row := self.rng.randrange(8)))
        self.statuses[row] = "open" if self.statuses[row] == "done" else "done"

    async def type(self, http):
        for letter in self.rng.choice(["a ", "gift ", "for "]):
            await self.send("basket", "write", gift_message=(text := self.typed[-200:] + letter))
            self.typed = text

    async def mark(self, http):
        if self.marks < MOST_MARKS:
            await self.send("tally", "mark")
            self.marks += 1

    async def chat(self, http):
        await self.send("chat", "ask", text=(question := self.rng.choice(QUESTIONS)))
        self.questions.append(question)

    async def search(self, http):
        await self.send("search", "enter", query=self.rng.choice(QUERIES))
        self.counts["searches"] += await self.search_over_http(http)

    async def search_over_http(self, http):
        body = {"query": self.rng.choice(QUERIES), "collection": "starter"}
        return await self.request(http, "POST", "/api/search", body)

    async def publish(self, http):
        self.attempted += 1
        body = {"widgetType": "gauge", "state": {"reading": self.attempted}}
        if await self.request(http, "PUT", f"/api/tabs/{self.key}/widgets/gauge", body):
            self.published = self.attempted

    async def request(self, http, method, path, body):
        """A dropped connection or a 503 is an honest answer. Anything else but 200 is counted as wrong."""
        try:
            reply = await http.request(
                method, self.rng.choice(self.urls) + path, json=body, headers=self.headers
            )
        except httpx.TransportError:
            return False
        if reply.status_code not in (200, 503):
            self.counts["wrong_statuses"] += 1
            print(f"{method} {path}: {reply.status_code} {reply.text[:200]}")
        return reply.status_code == 200

    async def wander(self, http, pause, ending):
        weights = {self.click: 8, self.type: 3, self.mark: 3, self.publish: 2, self.chat: 1, self.search: 1}
        while not ending.is_set():
            await asyncio.sleep(self.rng.uniform(0, 2 * pause))
            await self.rng.choices(list(weights), list(weights.values()))[0](http)


def crowd(count, urls, seed):
    """Two tabs for each user, so that changes have to cross from one socket to another."""
    accounts = [(user, cookie, Token.issue(user, "Bench")) for user, cookie in harness.sign_in(count // 2)]
    return [Visitor(*account, urls, random.Random(f"{seed} {n}")) for n, account in enumerate(accounts * 2)]


def http_client():
    # Without keep-alive, so that an idle connection is not counted as a leak.
    limits = httpx.Limits(max_connections=None, max_keepalive_connections=0)
    return httpx.AsyncClient(timeout=120, trust_env=False, limits=limits)
