from collections.abc import Callable
from typing import Any

from asgiref.sync import iscoroutinefunction
from django.http import HttpRequest, HttpResponse
from django.utils.decorators import sync_and_async_middleware

POLICY = (
    "default-src 'self'; img-src 'self' data:; object-src 'none'; base-uri 'none'; "
    "form-action 'self'; frame-ancestors 'none'"
)


def _with_policy(response: HttpResponse) -> HttpResponse:
    response.headers.setdefault("Content-Security-Policy", POLICY)
    return response


@sync_and_async_middleware
def content_security_policy(get_response: Callable[[HttpRequest], Any]) -> Callable[[HttpRequest], Any]:
    """No inline script or style, no eval, and nothing from another origin."""

    async def asynchronous(request: HttpRequest) -> HttpResponse:
        return _with_policy(await get_response(request))

    def synchronous(request: HttpRequest) -> HttpResponse:
        return _with_policy(get_response(request))

    return asynchronous if iscoroutinefunction(get_response) else synchronous
