"""Adds the chat and the page reader to the pages under the `PAGES` option."""

import json
from collections.abc import Callable

from django.core.exceptions import MiddlewareNotUsed
from django.http import HttpRequest, HttpResponse, HttpResponseBase
from django.template.loader import render_to_string
from django.utils.deprecation import MiddlewareMixin

from uistate.options import options

from .listed import INSTANCE, is_listed

# A page within another, such as a preview, leaves the chat to the outer one.
EMBEDDED = ("iframe", "frame", "embed", "object")


def _is_a_page(request: HttpRequest, response: HttpResponse) -> bool:
    return (
        response.get("Content-Type", "").startswith("text/html")
        and response.status_code < 500
        and not response.has_header("Content-Encoding")
        and not response.get("Content-Disposition", "").startswith("attachment")
        and request.headers.get("Sec-Fetch-Dest") not in EMBEDDED
    )


def _addition(request: HttpRequest, content: bytes) -> str:
    values = {
        "needs_chat": b'sp-kind="chat"' not in content,
        "instance": INSTANCE,
        "unread": {},
        "prefixes": json.dumps(options().PAGES),
        "max_bytes": str(options().MAX_STATE_BYTES),
    }
    return render_to_string("samepage/host/listing.html", values, request)


class ListedPages(MiddlewareMixin):
    """Last in `MIDDLEWARE`, so that it sees a page before compression and in the request's language."""

    def __init__(self, get_response: Callable[[HttpRequest], HttpResponseBase]) -> None:
        if not options().PAGES:
            raise MiddlewareNotUsed
        super().__init__(get_response)

    def process_response(self, request: HttpRequest, response: HttpResponseBase) -> HttpResponseBase:
        if not (isinstance(response, HttpResponse) and is_listed(request.path)):
            return response
        if not _is_a_page(request, response) or not request.user.is_authenticated:
            return response
        content = response.content
        if (end := content.lower().rfind(b"</body>")) >= 0:
            added = _addition(request, content).encode(response.charset, "xmlcharrefreplace")
            response.content = content[:end] + added + content[end:]
            if response.has_header("Content-Length"):
                response["Content-Length"] = len(response.content)
        return response
