"""A ticket is the request that loaded a list, sealed, so that a question can make that request again."""

from typing import Any, NamedTuple

import orjson
from django.http import HttpRequest, HttpResponseBase

from samepage_core import sealing
from uistate.models import WidgetState
from uistate.page import KIND
from uistate.screen import Screen

from .finding.listings import has_listing, has_tag

_PASSED_ON = ("REMOTE_ADDR", "REMOTE_USER", "SERVER_NAME", "SERVER_PORT")
# These could make the view answer with less than its page.
_LEFT_OUT = ("HTTP_IF_", "HTTP_RANGE", "HTTP_ACCEPT_ENCODING", "HTTP_REFERER", "HTTP_SEC_CH_")


class Ticket(NamedTuple):
    user: str
    path: str
    path_info: str
    scheme: str
    headers: dict[str, str]
    is_tagged: bool


def issue(request: HttpRequest, response: HttpResponseBase) -> str:
    """Empty unless the response is a list. It opens only its own path, which a proxy may have guarded."""
    if request.method != "GET" or response.status_code != 200 or not has_listing(request, response):
        return ""
    headers = {
        name: str(value)
        for name, value in request.META.items()
        if name in _PASSED_ON or (name.startswith("HTTP_") and not name.startswith(_LEFT_OUT))
    }
    user, scheme = str(request.user.pk), request.scheme or "http"
    ticket = Ticket(user, request.path, request.path_info, scheme, headers, has_tag(request))
    return sealing.seal(orjson.dumps({"ticket": tuple(ticket)}).decode())


def of_tab(screen: Screen, instance: str) -> Ticket | None:
    """It is a private field, so neither a persona nor the HTTP API can read or write it."""
    if screen.owner is None:
        return None
    own = WidgetState.objects.filter(user_id=screen.owner, tab__key=screen.tab, mounted=True)
    state = own.filter(instance=instance, widget_type=KIND).first()
    sealed = state.restorable().get("ticket") if state else None
    opened = sealing.unseal(sealed) if isinstance(sealed, str) else None
    if not opened or not opened.startswith('{"ticket":'):
        return None
    fields: Any = orjson.loads(opened)["ticket"]
    ticket = Ticket(*fields)
    return ticket if ticket.user == str(screen.owner) else None
