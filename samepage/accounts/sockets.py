"""Who is on a socket, and from which page."""

import asyncio
import json
from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from functools import partial
from importlib import import_module
from typing import Any

from channels.db import database_sync_to_async
from channels.security.websocket import WebsocketDenier
from django.conf import settings
from django.contrib.auth import get_user
from django.contrib.auth.models import AnonymousUser
from django.contrib.sessions.backends import signed_cookies
from django.http import HttpRequest, parse_cookie
from django.http.request import split_domain_port, validate_host

from samepage_core.services.outages import DATABASE_DOWN, NO_DATABASE, SERVICE_DOWN
from samepage_core.users import User
from widgets.engine.protocol import SIGNED_OUT, TRY_AGAIN

from ..models import Token

# A session that expires, or a user deactivated by a bulk update, sends no notice.
RECHECK_SECONDS: float = 240
RETRY_SECONDS = 5

Event = dict[str, Any]
Receive = Callable[[], Awaitable[Event]]
Send = Callable[[Event], Awaitable[None]]
Application = Callable[[Event, Receive, Send], Awaitable[None]]


def from_this_site(headers: dict[bytes, str]) -> bool:
    """Browsers always send Origin. Cookies ignore ports, so another port counts as another site."""
    if b"origin" not in headers:
        return True
    origin, host = headers[b"origin"].lower(), headers.get(b"host", "").lower()
    if origin in settings.CSRF_TRUSTED_ORIGINS:
        return True
    allowed = settings.ALLOWED_HOSTS or [".localhost", "127.0.0.1", "[::1]"]
    return origin.partition("://")[2] == host and validate_host(split_domain_port(host)[0], allowed)


@dataclass(frozen=True, repr=False)
class Credentials:
    authorization: str
    session_key: str | None

    def identify(self) -> "User | AnonymousUser":
        if self.authorization.lower().startswith("bearer"):
            return Token.holder(self.authorization) or AnonymousUser()
        stored = import_module(settings.SESSION_ENGINE).SessionStore(self.session_key)
        request = HttpRequest()
        # A copy, because `get_user` may replace the session's key, and no cookie can be sent from here.
        request.session = signed_cookies.SessionStore()
        request.session.update(dict(stored.items()))
        return get_user(request)

    async def holder(self) -> "User | AnonymousUser":
        return await database_sync_to_async(self.identify, thread_sensitive=False)()

    async def belong_to(self, user: "User | AnonymousUser") -> bool:
        current = await self.holder()
        return current.is_active and current.pk == user.pk


class Line:
    """A socket that can be closed from outside its consumer, after which nothing passes either way."""

    def __init__(self, receive: Receive, send: Send) -> None:
        self.inward, self.outward = receive, send
        self.closed = False

    async def receive(self) -> Event:
        event = await self.inward()
        return {"type": "websocket.disconnect", "code": SIGNED_OUT} if self.closed else event

    async def send(self, event: Event) -> None:
        if not self.closed:
            await self.outward(event)

    async def close_unless(self, still_allowed: Callable[[], Awaitable[bool]]) -> None:
        pause = RECHECK_SECONDS
        while True:
            await asyncio.sleep(pause)
            try:
                if not await still_allowed():
                    break
                pause = RECHECK_SECONDS
            except SERVICE_DOWN:
                pause = RETRY_SECONDS
        self.closed = True
        await self.outward({"type": "websocket.close", "code": SIGNED_OUT})


async def report_no_database(receive: Receive, send: Send) -> None:
    """A page is told nothing about a refused handshake, and could only say that it is offline."""
    await receive()
    await send({"type": "websocket.accept"})
    await send({"type": "websocket.send", "text": json.dumps({"outage": NO_DATABASE})})
    await send({"type": "websocket.close", "code": TRY_AGAIN})


def guarded(inner: Application) -> Any:
    """Refuse other origins, and close the socket once its credentials have lapsed.

    The scope gets `user`, and the coroutine function `still_allowed` for a consumer that hears of it sooner.
    """

    async def application(scope: Event, receive: Receive, send: Send) -> None:
        headers = {name: value.decode("latin-1") for name, value in scope["headers"]}
        if not from_this_site(headers):
            return await WebsocketDenier.as_asgi()(scope, receive, send)
        session_key = parse_cookie(headers.get(b"cookie", "")).get(settings.SESSION_COOKIE_NAME)
        credentials = Credentials(headers.get(b"authorization", ""), session_key)
        try:
            user = await credentials.holder()
        except SERVICE_DOWN as error:
            if isinstance(error, DATABASE_DOWN) and not credentials.authorization:
                return await report_no_database(receive, send)
            # A program backs off after a failed handshake, and tries again.
            return await WebsocketDenier.as_asgi()(scope, receive, send)
        still_allowed = partial(credentials.belong_to, user)
        line = Line(receive, send)
        timer = asyncio.create_task(line.close_unless(still_allowed))
        try:
            return await inner(
                {**scope, "user": user, "still_allowed": still_allowed}, line.receive, line.send
            )
        finally:
            timer.cancel()

    return application
