"""Telling what a failed call means: by provider and body first, because status codes disagree."""

import re

from .outcomes import Outcome
from .table import Provider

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
    if isinstance(error, exceptions.ModelHTTPError):
        return of_reply(provider, error.status_code, error.body)
    if isinstance(error, TimeoutError | exceptions.ModelTimeoutError):
        return Outcome.TIMED_OUT
    if isinstance(error, exceptions.ModelConnectionError):
        return Outcome.NO_CONNECTION
    return Outcome.UNFINISHED
