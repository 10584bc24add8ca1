"""A test driver that acts as a browser does: through rendered elements and the real consumer."""

import asyncio
import time
import uuid
from collections.abc import Callable
from contextlib import suppress
from typing import Any, Self

import orjson
from asgiref.testing import ApplicationCommunicator
from bs4 import BeautifulSoup, Tag
from django.template import RequestContext, Template
from django.test import Client, RequestFactory

from samepage_core.errors import Refused
from samepage_core.messaging import loops
from samepage_core.users import User
from uistate.screen import Screen, SeenWidget, screen

from .consumer import TabConsumer
from .engine.diff import patch
from .engine.protocol import CONTINUED
from .engine.tree import compose
from .pages.specs import STRICT

PATIENCE_SECONDS = 30

Args = dict[str, object]
Frame = dict[str, Any]


class SocketClosed(Exception):
    """Its argument is the close code."""


def _fixed_values(element: Tag) -> Args:
    names = [name for name in element.attrs if name.startswith("sp-value-")]
    return {name.removeprefix("sp-value-").replace("-", "_"): element[name] for name in names}


def _control_values(form: Tag) -> Args:
    values: dict[str, Any] = {}
    for control in form.select("input[name], textarea[name], select[name]"):
        name, kind, checked = str(control["name"]), control.get("type"), control.has_attr("checked")
        if kind == "checkbox" and control.has_attr("value"):
            values.setdefault(name, [])
            if checked:
                values[name].append(control["value"])
        elif kind == "checkbox":
            values[name] = checked
        elif control.name == "select":
            option = control.select_one("option[selected]") or control.select_one("option")
            values[name] = option.get("value", option.text) if option else ""
        elif kind not in ("radio", "file", "submit") or checked:
            values[name] = control.get("value", control.text)
    return values


async def _allowed() -> bool:
    return True


class Tab:
    """`Tab(user, "/shop/")` opens a page, and `Tab(user, '{% widget "cart" %}')` a page of just that tag."""

    def __init__(self, user: User, page: str, *, key: uuid.UUID | None = None) -> None:
        self.user, self.key = user, key or uuid.uuid4()
        self.effects: list[list[object]] = []
        self.visit(page)

    def visit(self, page: str) -> None:
        """Navigate within this tab."""
        if hasattr(self, "_socket"):
            self.close()
        self.first_html = self._fetch(page)
        soup = BeautifulSoup(self.first_html, "html.parser")
        self._roots = {str(root["sp-widget"]): root["sp-spec"] for root in soup.select("[sp-spec]")}
        self._view = {
            "path": page if page.startswith("/") else "/",
            "title": soup.title.text if soup.title else "",
        }
        self._nonce = uuid.uuid4().hex
        self.reconnect(fresh=True)

    def _fetch(self, page: str) -> str:
        if page.startswith("/"):
            client = Client()
            client.force_login(self.user)
            response = client.get(page, follow=True)
            assert response.status_code == 200, f"{page} answered {response.status_code}"
            return response.content.decode()
        request = RequestFactory().get("/")
        request.user = self.user
        setattr(request, STRICT, True)
        return Template("{% load samepage %}" + page).render(RequestContext(request))

    def reconnect(self, *, fresh: bool = False) -> None:
        scope = {"type": "websocket", "user": self.user, "still_allowed": _allowed}
        self._socket = ApplicationCommunicator(TabConsumer.as_asgi(), scope)
        self._html: dict[str, str] = {}
        self._gathered = ""
        loops.run(self._socket.send_input({"type": "websocket.connect"}))
        mount = {"tab": str(self.key), "page": self._nonce, "widgets": list(self._roots.values())}
        mounted = self.request({"type": "mount", "fresh": fresh, "view": self._view, **mount})
        self.command_id = mounted["command"]

    def close(self) -> None:
        if not self._socket.future.done():
            loops.run(self._socket.send_input({"type": "websocket.disconnect", "code": 1000}))
            loops.run(self._socket.wait(PATIENCE_SECONDS))

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *failure: object) -> None:
        self.close()

    def _receive(self, seconds: float) -> Frame:
        if self._socket.future.done():
            self._socket.future.result()
        event = loops.run(asyncio.wait_for(self._socket.output_queue.get(), seconds))
        if event["type"] == "websocket.close":
            raise SocketClosed(event["code"])
        text = event.get("text", "{}")
        if text.startswith(CONTINUED):
            self._gathered += text.removeprefix(CONTINUED)
            return {}
        reply: Frame = orjson.loads(self._gathered + text)
        self._gathered = ""
        self._html |= reply.get("html", {})
        self._html |= {name: patch(self._html[name], edits) for name, edits in reply.get("patch", {}).items()}
        self.effects += reply.get("effects", [])
        return reply

    def request(self, message: Args | str) -> Frame:
        """Send any frame and return its reply. An error reply raises `Refused`."""
        text = message if isinstance(message, str) else orjson.dumps(message).decode()
        loops.run(self._socket.send_input({"type": "websocket.receive", "text": text}))
        while not (reply := self._receive(PATIENCE_SECONDS)).keys() & {"id", "type", "error"}:
            pass
        if "error" in reply:
            raise Refused(reply["error"])
        return reply

    def send(self, instance: str, action: str, /, **args: object) -> Frame:
        """Call an action directly, as a widget's own script does."""
        return self._command(widget=instance, action=action, args=args, via="click")

    def _command(self, **command: object) -> Frame:
        self.command_id += 1
        return self.request({"id": self.command_id, "type": "command", **command})

    def _act(self, element: Tag, attribute: str, args: Args, via: str) -> None:
        widget = element.find_parent(attrs={"sp-widget": True})
        assert widget and element.has_attr(attribute), f"This element has no {attribute}: {element}"
        assert not element.has_attr("disabled"), f"This element is disabled: {element}"
        target = {"widget": widget["sp-widget"], "stamp": widget["sp-stamp"]}
        self._command(**target, action=element[attribute], args=_fixed_values(element) | args, via=via)

    def find(self, selector: str) -> Tag:
        """The first element that matches a CSS selector. `:-soup-contains("Pay")` matches by text."""
        element = self.soup.select_one(selector)
        assert element, f"Nothing matches {selector!r} in:\n{self.html}"
        return element

    def click(self, target: str) -> None:
        """`target` is a button's text or aria-label, or else a CSS selector."""
        clickable = self.soup.select("[sp-click]")
        named = [found for found in clickable if target in (found.text.strip(), found.get("aria-label"))]
        self._act(named[0] if named else self.find(target), "sp-click", {}, "click")

    def fill(self, selector: str, value: object) -> None:
        """Type into, or change, a control that has sp-input or sp-change."""
        control = self.find(selector)
        attribute = "sp-input" if control.has_attr("sp-input") else "sp-change"
        self._act(control, attribute, {str(control["name"]): value}, "input")

    def submit(self, selector: str = "form[sp-submit]", /, **typed: object) -> None:
        form = self.find(selector)
        values = _control_values(form)
        assert typed.keys() <= values.keys(), f"The form has only the fields {list(values)}"
        self._act(form, "sp-submit", values | typed, "submit")

    def look(self, *, hidden: list[str] | None = None, focus: str = "") -> None:
        """Report widgets as out of view, or one as focused."""
        view = orjson.dumps({"type": "view", **self._view, "hidden": hidden or [], "focus": focus}).decode()
        loops.run(self._socket.send_input({"type": "websocket.receive", "text": view}))
        self.request({"type": "ping"})

    def wait_for(self, expected: str | Callable[[], object], seconds: float = PATIENCE_SECONDS) -> None:
        """Take updates from workers and other tabs until the text appears, or the callable is true."""
        deadline = time.monotonic() + seconds
        while not (expected() if callable(expected) else expected in self.text):
            assert time.monotonic() < deadline, f"Still waiting for {expected!r} in:\n{self.text}"
            with suppress(TimeoutError):
                self._receive(0.05)

    @property
    def html(self) -> str:
        return "".join(compose(self._html, root) for root in self._roots)

    @property
    def soup(self) -> BeautifulSoup:
        return BeautifulSoup(self.html, "html.parser")

    @property
    def text(self) -> str:
        return " ".join(self.soup.get_text(" ").split())

    @property
    def screen(self) -> Screen:
        """What a persona sees of this tab."""
        return screen(self.user.pk, self.key)

    def seen(self, instance: str) -> SeenWidget:
        return {widget.instance: widget for widget in self.screen.widgets}[instance]
