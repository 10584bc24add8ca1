"""Passing one Django request through the SDK's ASGI transport."""

import asyncio
from collections.abc import MutableMapping
from typing import Any

from django.http import HttpResponse
from mcp.server.transport_security import TransportSecuritySettings

from samepage_core.schemas import Request

from .tools import USER, server

# Django has checked the host, against the project's own list.
_SECURITY = TransportSecuritySettings(enable_dns_rebinding_protection=False)


async def respond(request: Request) -> HttpResponse:
    request.get_host()
    headers = [(name.lower().encode(), value.encode()) for name, value in request.headers.items()]
    scope = {"type": "http", "method": "POST", "path": request.path, "query_string": b"", "headers": headers}
    incoming: asyncio.Queue[dict[str, Any]] = asyncio.Queue()
    incoming.put_nowait({"type": "http.request", "body": request.body})
    response = HttpResponse()

    async def send(message: MutableMapping[str, Any]) -> None:
        response.status_code = message.get("status", response.status_code)
        for name, value in message.get("headers", ()):
            response[name.decode()] = value.decode()
        response.write(message.get("body", b""))

    # A manager for each request, because Django has no lifespan in which to run a lasting one.
    server.streamable_http_app(json_response=True, stateless_http=True, transport_security=_SECURITY)
    manager = server.session_manager
    async with manager.run():
        await manager.handle_request(scope | {USER: request.auth.pk}, incoming.get, send)
    return response
