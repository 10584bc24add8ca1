"""A limit on wrong passwords, for each account and, ten times higher, for each address."""

from collections.abc import Iterator
from contextlib import contextmanager

from django.core.exceptions import NON_FIELD_ERRORS, ValidationError
from django.forms import BaseForm
from django.http import HttpRequest, HttpResponse

from samepage.models import digest
from samepage_core.rates import Rate

from ..options import options

WINDOW_SECONDS = 300

_attempts = Rate("attempts", WINDOW_SECONDS)


def address(request: HttpRequest) -> str:
    """Each proxy appends the address that it saw. Whatever stands before ours, the client made up."""
    hops = [*request.headers.get("X-Forwarded-For", "").split(","), request.META.get("REMOTE_ADDR", "")]
    return hops[-1 - options().PROXY_COUNT :][0].strip() or hops[-1]


def _account_key(username: str) -> str:
    return f"user.{digest(username.casefold())}"


def forgive(username: str) -> None:
    """Wrong guesses at the old password must not lock out the new one."""
    _attempts.reset(_account_key(username))


@contextmanager
def attempt(request: HttpRequest, username: str) -> Iterator[None]:
    """Counted beforehand, so that parallel guesses cannot outrun it, and refunded if the block succeeds."""
    limit = options().MAX_SIGN_IN_ATTEMPTS
    limits = {_account_key(username): limit, f"address.{digest(address(request))}": 10 * limit}
    if any(_attempts.use(key, most) for key, most in limits.items()):
        raise ValidationError("Too many wrong passwords. Try again in five minutes.", "throttled")
    yield
    for key in limits:
        _attempts.refund(key)


def mark(response: HttpResponse, form: BaseForm) -> HttpResponse:
    if form.has_error(NON_FIELD_ERRORS, "throttled"):
        response.status_code = 429
        response["Retry-After"] = WINDOW_SECONDS
    return response
