"""Why a page that the site has served cannot mount over its socket."""

import logging
from functools import cache

from django.core.handlers.wsgi import WSGIRequest
from django.http import HttpRequest, JsonResponse
from django.utils import translation
from django.utils.translation import gettext, gettext_noop
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_safe

from widgets.browser import language

from ..launcher import site

NO_TABLES = gettext_noop(
    "The assistant is off until this site's migrations are applied: run “manage.py migrate”."
)
WSGI = gettext_noop(
    "The assistant is off, because this site runs under WSGI, which has no WebSockets. "
    "It needs “manage.py up”, or an ASGI server for /ws/samepage/ and “manage.py worker”."
)
NO_SOCKET = gettext_noop(
    "The assistant is off, because its WebSocket does not get through. "
    "The site's proxy and its content security policy must allow /ws/samepage/."
)

logger = logging.getLogger(__name__)


@cache
def _log_once(lack: str) -> None:
    logger.warning(lack)


def _lack(request: HttpRequest) -> str:
    """A WSGI process may have an ASGI one beside it, so only the page knows whether a socket opens."""
    if "opened" in request.GET:
        return "" if site.is_migrated() else NO_TABLES
    return WSGI if isinstance(request, WSGIRequest) else NO_SOCKET


@require_safe
@never_cache
def diagnose(request: HttpRequest) -> JsonResponse:
    if not (request.user.is_authenticated and (lack := _lack(request))):
        return JsonResponse({"lack": ""})
    _log_once(lack)
    with translation.override(language.supported(request.GET.get("language", ""))):
        return JsonResponse({"lack": gettext(lack)})
