"""Signed-in socket clients that toggle rows of the table, and check every reply."""

import uuid

import orjson
from websockets.asyncio.client import connect

from widgets.engine import protocol
from widgets.engine.diff import patch
from widgets.engine.rendering import Spec


class Client:
    path = "/"

    def __init__(self, user, cookie):
        self.user, self.cookie = user, cookie
        self.statuses, self.sent = ["open"] * 8, 0

    async def open(self, url):
        self.socket = await connect(
            url.replace("http", "ws") + self.path,
            origin=url,
            additional_headers={"Cookie": self.cookie},
            compression=None,
            ping_interval=None,
            open_timeout=60,
            proxy=None,
        )
        await self.mount()
        return self

    async def mount(self):
        pass

    async def exchange(self, message):
        await self.socket.send(orjson.dumps(message), text=True)
        while (reply := await self.socket.recv(decode=False)).startswith(b'{"outage"'):
            pass
        return reply

    async def toggle(self, row):
        """Returns the size of the reply."""
        self.sent += 1
        status = self.statuses[row] = "open" if self.statuses[row] == "done" else "done"
        reply = await self.exchange(self.message(row))
        assert self.shows(reply, row, status), reply
        return len(reply)

    def message(self, row):
        return {"row": row}


class Echo(Client):
    def shows(self, reply, row, status):
        return orjson.loads(reply) == {"row": row}


class Textbook(Client):
    def shows(self, reply, row, status):
        return f"Task {row}</td><td>{status}".encode() in reply


class Djust(Client):
    async def mount(self):
        await self.socket.recv()
        reply = await self.exchange({"type": "mount", "view": "djust_site.Table", "params": {}, "url": "/"})
        assert b"Task 7" in reply, reply

    def message(self, row):
        return {"type": "event", "event": "toggle", "params": {"row": row}, "ref": self.sent}

    def shows(self, reply, row, status):
        reply = orjson.loads(reply)
        return reply["ref"] == self.sent and any(edit.get("text") == status for edit in reply["patches"])


class Samepage(Client):
    path = "/ws/samepage/tab/"
    kinds = ["table"]

    async def mount(self):
        self.tab = uuid.uuid4()
        widgets = [protocol.sign(self.user.pk, Spec(kind, kind)) for kind in self.kinds]
        reply = await self.exchange({"type": "mount", "tab": self.tab, "page": "bench", "widgets": widgets})
        self.html = orjson.loads(reply)["html"]

    def command(self, widget, action, **args):
        return {"id": self.sent, "type": "command", "widget": widget, "action": action, "args": args}

    def message(self, row):
        return self.command("table", "toggle", row=row)

    def shows(self, reply, row, status):
        reply = orjson.loads(reply)
        self.html["table"] = patch(self.html["table"], reply["patch"]["table"])
        return reply["id"] == self.sent and f"Task {row}</td><td>{status}" in self.html["table"]
