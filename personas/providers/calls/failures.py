"""Telling what a failed call means: by provider and body first, because status codes disagree."""

import re
from typing import TYPE_CHECKING

from ..table import Provider
from .outcomes import Outcome

if TYPE_CHECKING:
    from pydantic_ai.messages import ModelResponse

_NO_CREDIT = re.compile(
    r"insufficient_quota|credit_balance_exhausted|billing_(?:error|hard_limit)|blocked_api_access"
    r"|(?:spend|usage)_limit_(?:reached|exceeded)|credit balance is too low"
    r"|specified (?:\w+ )?api usage limits"
)
# Words that mean it only for one provider: Gemini's ordinary rate limit also mentions billing.
_NO_CREDIT_AT = {
    "xai": re.compile(r"credits|spending limit|monthly limit"),
    "gemini": re.compile(r"failed_precondition.*billing|billing.*failed_precondition"),
}
_BAD_KEY = re.compile(r"api_key_invalid|api key not valid|api key expired|(?:incorrect|invalid) api key")
_MISSING_SCOPE = re.compile(r"missing scopes|insufficient permissions")
_IN_FLIGHT = re.compile(r"in[-_ ]flight")
_BY_STATUS = {
    401: Outcome.REJECTED,
    402: Outcome.NO_CREDIT,
    403: Outcome.RESTRICTED,
    404: Outcome.NO_MODEL,
    408: Outcome.TIMED_OUT,
    429: Outcome.RATE_LIMITED,
    498: Outcome.OVERLOADED,
}
# Stop reasons of OpenAI-style servers that pydantic-ai does not know.
_WHOLE = {"eos", "eos_token", "end_turn", "stop_sequence", "tool_use"}
_OUT_OF_ROOM = {"model_length", "max_tokens"}


class Withdrawn(Exception):
    """The user no longer allows the request, which was not sent."""


def of_ending(response: "ModelResponse") -> Outcome:
    """Only a reason that the provider gave, and that is known to be normal, makes an answer whole."""
    stated = (response.provider_details or {}).get("finish_reason")
    if response.finish_reason == "content_filter":
        return Outcome.DECLINED
    if response.finish_reason == "length" or stated in _OUT_OF_ROOM:
        return Outcome.TOO_LONG
    if stated in _WHOLE or (stated and response.finish_reason in ("stop", "tool_call")):
        return Outcome.ANSWERED
    return Outcome.UNFINISHED


def of_reply(provider: Provider, status: int, body: object) -> Outcome:
    text = str(body)[:4000].lower()
    if status < 400:
        return Outcome.UNEXPECTED
    if status >= 500:
        return Outcome.OVERLOADED
    if _NO_CREDIT.search(text) or _NO_CREDIT_AT.get(provider.slug, _NO_CREDIT).search(text):
        return Outcome.NO_CREDIT
    if _BAD_KEY.search(text):
        return Outcome.REJECTED
    if _MISSING_SCOPE.search(text):
        return Outcome.RESTRICTED
    if (provider.slug, status) == ("openrouter", 402) and _IN_FLIGHT.search(text):
        return Outcome.RATE_LIMITED
    if (provider.slug, status) == ("together", 403):
        return Outcome.REFUSED
    return _BY_STATUS.get(status, Outcome.REFUSED)


def of_error(provider: Provider, error: BaseException) -> Outcome:
    from pydantic_ai import exceptions

    while isinstance(error, BaseExceptionGroup):
        error = error.exceptions[0]
    # The SDKs report whatever stops a request as a failed connection.
    cause: BaseException | None = error
    while cause:
        if isinstance(cause, Withdrawn):
            return Outcome.WITHDRAWN
        cause = cause.__cause__
    if isinstance(error, exceptions.ContentFilterError):
        return Outcome.DECLINED
    if isinstance(error, exceptions.ModelHTTPError):
        return of_reply(provider, error.status_code, error.body)
    if isinstance(error, TimeoutError | exceptions.ModelTimeoutError):
        return Outcome.TIMED_OUT
    if isinstance(error, exceptions.ModelConnectionError):
        return Outcome.NO_CONNECTION
    return Outcome.UNFINISHED
