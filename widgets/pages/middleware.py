"""Adds the chat and the page reader to the pages under the `PAGES` option."""

import json
import logging
import re
from collections.abc import Callable

from django.core.exceptions import MiddlewareNotUsed
from django.http import HttpRequest, HttpResponse, HttpResponseBase
from django.template.loader import render_to_string
from django.urls import NoReverseMatch, reverse
from django.utils import timezone, translation
from django.utils.cache import patch_cache_control, patch_vary_headers
from django.utils.deprecation import MiddlewareMixin

from rag.querysets import tickets
from uistate.options import options

from ..browser import language
from .listed import INSTANCE, is_listed

# A page within another, such as a preview, leaves the chat to the outer one.
EMBEDDED = ("iframe", "frame", "embed", "object")
# How htmx, Turbo and jQuery ask for a part of a page.
PARTIAL_HEADERS = ("HX-Request", "Turbo-Frame", "X-Requested-With")
# The first two would let a browser reuse a copy with an old nonce. The others overrule `private` on a CDN.
CACHE_HEADERS = (
    "ETag",
    "Last-Modified",
    "CDN-Cache-Control",
    "Cloudflare-CDN-Cache-Control",
    "Surrogate-Control",
)
LANGUAGE = re.compile(rb"""<html\b[^>]*?\slang=["']?([\w-]{2,35})""", re.IGNORECASE)

logger = logging.getLogger(__name__)


def _wants_a_part(request: HttpRequest) -> bool:
    headers = request.headers
    replaces_the_body = "HX-Boosted" in headers or "HX-History-Restore-Request" in headers
    if replaces_the_body or headers.get("HX-Request-Type") == "full":
        return False
    # Android's web views send X-Requested-With for every page.
    return headers.get("Sec-Fetch-Dest") != "document" and any(name in headers for name in PARTIAL_HEADERS)


def _is_a_popup(request: HttpRequest, response: HttpResponse) -> bool:
    """The admin's, for choosing or adding a related row."""
    return "_popup" in request.GET or bool((getattr(response, "context_data", None) or {}).get("is_popup"))


def _is_ours(request: HttpRequest) -> bool:
    """They show tokens, and a sign-in link's address is a secret."""
    return bool(request.resolver_match and "samepage" in request.resolver_match.app_names)


def _language_of(content: bytes) -> str:
    """A view may render in another language than the request's, as Wagtail's admin does."""
    declared = LANGUAGE.search(content)
    return language.supported(declared[1].decode(), language.current()) if declared else language.current()


def _keep_from_shared_caches(response: HttpResponse) -> None:
    """The chat holds the user's conversation."""
    patch_cache_control(response, private=True)
    patch_vary_headers(response, ["Cookie", "HX-Request"])
    for name in CACHE_HEADERS:
        del response[name]


def _is_a_page(request: HttpRequest, response: HttpResponse) -> bool:
    return (
        response.get("Content-Type", "").startswith("text/html")
        and response.status_code < 500
        and not response.has_header("Content-Encoding")
        and not response.get("Content-Disposition", "").startswith("attachment")
        and request.headers.get("Sec-Fetch-Dest") not in EMBEDDED
        and not _wants_a_part(request)
        and not _is_a_popup(request, response)
        and not _is_ours(request)
    )


def _addition(request: HttpRequest, response: HttpResponse) -> str:
    content = response.content
    values = {
        "needs_chat": b'sp-kind="chat"' not in content,
        "instance": INSTANCE,
        "unread": {},
        "ticket": tickets.issue(request, response),
        "prefixes": json.dumps(options().PAGES),
        "time_zone": timezone.get_current_timezone_name(),
        "max_bytes": str(options().MAX_STATE_BYTES),
    }
    with translation.override(_language_of(content)):
        return render_to_string("samepage/host/listing.html", values, request)


def _add_chat(request: HttpRequest, response: HttpResponse) -> None:
    content = response.content
    if (end := content.lower().rfind(b"</body>")) < 0:
        return
    added = _addition(request, response).encode(response.charset, "xmlcharrefreplace")
    response.content = content[:end] + added + content[end:]
    if response.has_header("Content-Length"):
        response["Content-Length"] = len(response.content)
    _keep_from_shared_caches(response)


def _urls_are_included() -> bool:
    try:
        return bool(reverse("samepage:embed"))
    except NoReverseMatch:
        logger.error("Pages get no chat until urlpatterns include samepage.urls. Run `manage.py check`.")
        return False


class ListedPages(MiddlewareMixin):
    """Last in `MIDDLEWARE`, so that it sees a page before it is compressed, cached or given its policy."""

    def __init__(self, get_response: Callable[[HttpRequest], HttpResponseBase]) -> None:
        if not options().PAGES:
            raise MiddlewareNotUsed
        super().__init__(get_response)

    def process_response(self, request: HttpRequest, response: HttpResponseBase) -> HttpResponseBase:
        if not (isinstance(response, HttpResponse) and is_listed(request.path)):
            return response
        try:
            if _is_a_page(request, response) and request.user.is_authenticated and _urls_are_included():
                _add_chat(request, response)
        except Exception:
            # The page is the host's, and is whole without the chat.
            logger.exception("The chat could not be added to a page")
        return response
