"""Who is on a socket, and from which page."""

from collections.abc import Awaitable, Callable
from importlib import import_module
from typing import Any

from channels.db import database_sync_to_async
from channels.security.websocket import WebsocketDenier
from django.conf import settings
from django.contrib.auth import get_user
from django.contrib.auth.models import AnonymousUser
from django.http import HttpRequest, parse_cookie
from django.http.request import split_domain_port, validate_host

from uistate.outages import DATABASE_DOWN

from .models import Token

Application = Callable[[dict[str, Any], Any, Any], Awaitable[None]]
Headers = dict[bytes, bytes]


def header(headers: Headers, name: bytes) -> str:
    return headers.get(name, b"").decode("latin-1")


def from_this_site(headers: Headers) -> bool:
    """Browsers always send Origin. Cookies ignore ports, so another port counts as another site."""
    if b"origin" not in headers:
        return True
    origin, host = header(headers, b"origin").lower(), header(headers, b"host").lower()
    if origin in settings.CSRF_TRUSTED_ORIGINS:
        return True
    allowed = settings.ALLOWED_HOSTS or [".localhost", "127.0.0.1", "[::1]"]
    return origin.partition("://")[2] == host and validate_host(split_domain_port(host)[0], allowed)


def identify(authorization: str, session_key: str | None) -> Any:
    if authorization.lower().startswith("bearer"):
        return Token.holder(authorization) or AnonymousUser()
    request = HttpRequest()
    request.session = import_module(settings.SESSION_ENGINE).SessionStore(session_key)
    return get_user(request)


def guarded(inner: Application) -> Any:
    """Refuse other origins, and put `user` and the coroutine function `still_allowed` in the scope."""

    async def application(scope: dict[str, Any], receive: Any, send: Any) -> None:
        headers = dict(scope["headers"])
        if not from_this_site(headers):
            return await WebsocketDenier.as_asgi()(scope, receive, send)
        session_key = parse_cookie(header(headers, b"cookie")).get(settings.SESSION_COOKIE_NAME)
        credentials = (header(headers, b"authorization"), session_key)
        lookup = database_sync_to_async(identify, thread_sensitive=False)
        try:
            user = await lookup(*credentials)
        except DATABASE_DOWN:
            # A browser takes a failed handshake for an outage, and tries again.
            return await WebsocketDenier.as_asgi()(scope, receive, send)

        async def still_allowed() -> bool:
            current = await lookup(*credentials)
            return current.is_active and current.pk == user.pk

        return await inner({**scope, "user": user, "still_allowed": still_allowed}, receive, send)

    return application
