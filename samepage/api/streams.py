"""An event stream outlives the check of its request's credentials, so it checks them again as it goes."""

import time
from collections.abc import AsyncIterator
from functools import wraps
from typing import Any

from asgiref.sync import iscoroutinefunction
from django.conf import settings
from django.http import HttpResponseBase

from samepage_core.schemas import Request

from ..accounts.sockets import Credentials

RECHECK_SECONDS = 1
# As AG-UI spells it, whose clients would take a stream that merely ended for a whole answer.
LAST_EVENT = b'data: {"type":"RUN_ERROR","message":"You are signed out, or the token was revoked."}\n\n'


async def _while_allowed(events: AsyncIterator[bytes], request: Request) -> AsyncIterator[bytes]:
    session_key = request.COOKIES.get(settings.SESSION_COOKIE_NAME)
    credentials = Credentials(request.headers.get("Authorization", ""), session_key)
    checked_at = time.monotonic()
    async for event in events:
        if time.monotonic() - checked_at >= RECHECK_SECONDS:
            if not await credentials.belong_to(request.auth):
                yield LAST_EVENT
                return
            checked_at = time.monotonic()
        yield event


def guarded(view: Any) -> Any:
    if not iscoroutinefunction(view):
        return view

    @wraps(view)
    async def respond(request: Request, *args: object, **kwargs: object) -> HttpResponseBase:
        response = await view(request, *args, **kwargs)
        if response.streaming and response["Content-Type"].startswith("text/event-stream"):
            response.streaming_content = _while_allowed(response.streaming_content, request)
        return response

    return respond
