"""A signed-in user with one tab, who loads pages, sends commands and calls the API as a browser does."""

import asyncio
import re
import ssl
import uuid

import httpx
import orjson

from samepage.models import Token
from widgets.engine import protocol
from widgets.engine.diff import patch
from widgets.engine.rendering import Spec

from . import clients, harness

PATIENCE_SECONDS = 120
# Left to itself, each client spends 20 ms on loading certificates.
UNUSED_TLS = ssl.create_default_context()


def accounts(count):
    return [(user, cookie, Token.issue(user, "Benchmark")) for user, cookie in harness.sign_in(count)]


class Visitor(clients.Samepage):
    def __init__(self, url, user, cookie, token):
        super().__init__(user, cookie)
        self.url, self.tab, self.socket = url, uuid.uuid4(), None
        self.http = httpx.AsyncClient(
            base_url=url,
            headers={"Authorization": f"Bearer {token}"},
            cookies=[tuple(cookie.split("="))],
            timeout=PATIENCE_SECONDS,
            follow_redirects=True,
            verify=UNUSED_TLS,
            trust_env=False,
        )

    async def request(self, method, path, **options):
        reply = await self.http.request(method, path, **options)
        assert reply.is_success, f"{method} {path}: {reply.status_code} {reply.text[:300]}"
        return reply

    async def visit(self, path):
        page = await self.request("GET", path)
        return await self._show(re.findall(r'sp-spec="([^"]+)"', page.text), page.url.path)

    async def show(self, *kinds):
        """A page of just these widgets."""
        return await self._show([protocol.sign(self.user.pk, Spec(kind, kind)) for kind in kinds], "/")

    async def _show(self, specs, address):
        await self.leave()
        self.specs, self.address = specs, address
        return await self.open(self.url)

    async def mount(self):
        page = {"tab": self.tab, "page": uuid.uuid4().hex, "view": {"path": self.address}}
        mounted = orjson.loads(await self.exchange({"type": "mount", "widgets": self.specs, **page}))
        self.html, self.sent = mounted["html"], mounted["command"]
        self.replies, self.updated = {}, asyncio.Condition()
        self.reader = asyncio.create_task(self._read())

    async def _read(self):
        async for frame in self.socket:
            reply = orjson.loads(frame)
            self.html |= reply.get("html", {})
            self.html |= {key: patch(self.html[key], edits) for key, edits in reply.get("patch", {}).items()}
            self.replies[reply.get("id")] = reply
            async with self.updated:
                self.updated.notify_all()

    async def until(self, condition):
        async with asyncio.timeout(PATIENCE_SECONDS), self.updated:
            return await self.updated.wait_for(condition)

    async def send(self, widget, action, /, **args):
        number = self.sent = self.sent + 1
        await self.socket.send(orjson.dumps(self.command(widget, action, **args)), text=True)
        reply = await self.until(lambda: self.replies.pop(number, None))
        assert "error" not in reply, reply

    async def finish(self, widget, action, /, **args):
        """Send a command, and wait for what a worker makes of it."""
        await self.send(widget, action, **args)
        await self.until(lambda: 'aria-busy="true"' not in self.html[widget])

    def attribute(self, widget, name):
        return re.search(rf' {name}="([^"]*)"', self.html[widget])[1]

    async def leave(self):
        if self.socket:
            await self.socket.close()
            await self.reader

    async def close(self):
        await self.leave()
        await self.http.aclose()
