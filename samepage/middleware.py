from django.http import HttpRequest, HttpResponse
from django.template.loader import render_to_string
from django.utils.deprecation import MiddlewareMixin

from samepage_core.services.outages import SERVICE_DOWN, is_lock_timeout

from .monitoring import health

RETRY_SECONDS = 5
POLICY = (
    "default-src 'self'; img-src 'self' data:; object-src 'none'; base-uri 'none'; "
    "form-action 'self'; frame-ancestors 'none'"
)


class ContentSecurityPolicy(MiddlewareMixin):
    """No inline script or style, no eval, and nothing from another origin."""

    def process_response(self, request: HttpRequest, response: HttpResponse) -> HttpResponse:
        response.headers.setdefault("Content-Security-Policy", POLICY)
        return response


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
