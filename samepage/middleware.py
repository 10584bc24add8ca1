from collections.abc import Callable
from typing import Any

from asgiref.sync import iscoroutinefunction
from django.http import HttpRequest, HttpResponse
from django.template.loader import render_to_string
from django.utils.decorators import sync_and_async_middleware
from django.utils.deprecation import MiddlewareMixin

from samepage_core.services.outages import SERVICE_DOWN, is_lock_timeout

from .monitoring import health

RETRY_SECONDS = 5
POLICY = (
    "default-src 'self'; img-src 'self' data:; object-src 'none'; base-uri 'none'; "
    "form-action 'self'; frame-ancestors 'none'"
)


def _with_policy(response: HttpResponse) -> HttpResponse:
    response.headers.setdefault("Content-Security-Policy", POLICY)
    return response


@sync_and_async_middleware
def content_security_policy(get_response: Callable[[HttpRequest], Any]) -> Callable[..., object]:
    """No inline script or style, no eval, and nothing from another origin."""

    async def asynchronous(request: HttpRequest) -> HttpResponse:
        return _with_policy(await get_response(request))

    def synchronous(request: HttpRequest) -> HttpResponse:
        return _with_policy(get_response(request))

    return asynchronous if iscoroutinefunction(get_response) else synchronous


class OutagePage(MiddlewareMixin):
    """While the database or the broker is down, a page says so and reloads itself."""

    def process_exception(self, request: HttpRequest, error: Exception) -> HttpResponse | None:
        if not isinstance(error, SERVICE_DOWN):
            return None
        # Reloading a form's page would lose what Back can still restore.
        reloads = request.method == "GET"
        values = {"reloads": reloads, "full": health.disk_is_full(), "locked": is_lock_timeout(error)}
        response = HttpResponse(render_to_string("samepage/unavailable.html", values), status=503)
        response["Retry-After"] = RETRY_SECONDS
        if reloads:
            response["Refresh"] = RETRY_SECONDS
        return response
