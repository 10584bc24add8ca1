"""The HTTP client for every request to a provider."""

import logging
from collections.abc import Awaitable, Callable

import httpx2

from ..table import Provider

# With no idle connections, a client has nothing to close and belongs to no event loop.
LIMITS = httpx2.Limits(max_keepalive_connections=0)

Hook = Callable[[httpx2.Request], Awaitable[None]]

logger = logging.getLogger(__name__)


class _UnusableProxy(httpx2.AsyncBaseTransport):
    async def handle_async_request(self, request: httpx2.Request) -> httpx2.Response:
        raise httpx2.ProxyError("The proxy in the environment cannot be used.")


def client(provider: Provider, timeout: float | None, *before_request: Hook) -> httpx2.AsyncClient:
    """Follows no redirects. Goes through the environment's proxy, except to this machine."""

    def over(transport: httpx2.AsyncBaseTransport | None) -> httpx2.AsyncClient:
        hooks = {"request": list(before_request)}
        return httpx2.AsyncClient(transport=transport, timeout=timeout, limits=LIMITS, event_hooks=hooks)

    if provider.on_this_machine:
        # A client that is given its transport reads no proxy variables.
        return over(httpx2.AsyncHTTPTransport(limits=LIMITS))
    try:
        return over(None)
    except (ValueError, httpx2.InvalidURL):
        logger.error("A proxy variable must be a URL that starts with http://, https:// or socks5://.")
        return over(_UnusableProxy())
