"""Making a ticket's request again in this process, through all of the host's middleware."""

import logging
from collections.abc import Callable
from functools import cache, partial
from io import BytesIO
from typing import Any

from asgiref.sync import async_to_sync, iscoroutinefunction
from django.core.exceptions import BadRequest, PermissionDenied, SuspiciousOperation
from django.core.handlers.base import BaseHandler
from django.core.handlers.wsgi import WSGIRequest
from django.core.signals import setting_changed
from django.db import DEFAULT_DB_ALIAS
from django.dispatch import receiver
from django.http import Http404, HttpRequest, HttpResponse
from django.urls import get_urlconf, set_urlconf
from django.utils import timezone, translation
from django.utils.cache import add_never_cache_headers

from .finding.listings import Listing, listings_of
from .sql.rows import read_only, undone
from .tickets import Ticket

logger = logging.getLogger(__name__)

Use = Callable[[list[Listing]], None]


class _Request(WSGIRequest):
    ticket: Ticket
    use: Use


def _listings(view: Callable[..., Any], request: _Request, *args: object, **kwargs: object) -> list[Listing]:
    if str(getattr(getattr(request, "user", None), "pk", None)) != request.ticket.user:
        return []
    try:
        response = (async_to_sync(view) if iscoroutinefunction(view) else view)(request, *args, **kwargs)
        is_page = getattr(response, "status_code", None) == 200
        return listings_of(request, response, request.ticket.is_tagged) if is_page else []
    except (PermissionDenied, Http404, BadRequest, SuspiciousOperation):
        return []
    except Exception as error:
        # The error's text may quote a row.
        logger.warning("The list at %s could not be rebuilt: %s", request.path, type(error).__name__)
        return []


def _instead_of(view: Callable[..., Any], request: _Request, *args: object, **kwargs: object) -> HttpResponse:
    """The queries run in here, while the tenant, language and time zone that middleware set still hold."""
    if hasattr(request, "session"):
        # Saving would use up the user's messages, or prolong their session.
        request.session.save = lambda *args, **kwargs: None  # type: ignore[method-assign]
    with read_only(DEFAULT_DB_ALIAS):
        if listings := _listings(view, request, *args, **kwargs):
            request.use(listings)
    response = HttpResponse(status=204)
    add_never_cache_headers(response)
    return response


class _Handler(BaseHandler):
    def make_view_atomic(self, view: Any) -> Any:
        """Django's last step before it calls a view, and after all middleware has let the request pass."""
        return partial(_instead_of, view)


@cache
def _handler() -> _Handler:
    handler = _Handler()
    handler.load_middleware()
    return handler


@receiver(setting_changed)
def _forget_middleware(**kwargs: object) -> None:
    _handler.cache_clear()


def _in_wsgi(text: str) -> str:
    return text.encode().decode("latin-1")


def _request(ticket: Ticket, query: str) -> HttpRequest:
    environ = {
        "REQUEST_METHOD": "GET",
        "SCRIPT_NAME": _in_wsgi(ticket.path.removesuffix(ticket.path_info)),
        "PATH_INFO": _in_wsgi(ticket.path_info),
        "QUERY_STRING": _in_wsgi(query),
        "wsgi.url_scheme": ticket.scheme,
        "wsgi.input": BytesIO(),
    }
    return _Request(ticket.headers | environ)


def replay(ticket: Ticket, query: str, use: Use) -> None:
    """Calls `use` if the user still gets a list. What middleware writes to the database is undone."""
    request: Any = _request(ticket, query)
    request.ticket, request.use = ticket, use
    urlconf = get_urlconf()
    language, zone = translation.get_language(), timezone.get_current_timezone()
    try:
        with translation.override(language), timezone.override(zone), undone(DEFAULT_DB_ALIAS):
            _handler().get_response(request)
    finally:
        set_urlconf(urlconf)
