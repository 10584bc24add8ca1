"""A limit on wrong passwords, for each account and, ten times higher, for each address."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress

from django.core.exceptions import NON_FIELD_ERRORS, ValidationError
from django.forms import BaseForm
from django.http import HttpRequest, HttpResponse
from redis import RedisError

from samepage.models import digest
from uistate.caching import cache
from uistate.conf import options

WINDOW_SECONDS = 300


def address(request: HttpRequest) -> str:
    """Each proxy appends the address that it saw. Whatever stands before ours, the client made up."""
    hops = [*request.headers.get("X-Forwarded-For", "").split(","), request.META.get("REMOTE_ADDR", "")]
    return hops[-1 - options().PROXY_COUNT :][0].strip() or hops[-1]


def _account_key(username: str) -> str:
    return f"samepage.attempts.user.{digest(username.casefold())}"


def forgive(username: str) -> None:
    """Wrong guesses at the old password must not lock out the new one."""
    with suppress(RedisError):
        cache.delete(_account_key(username))


@contextmanager
def attempt(request: HttpRequest, username: str) -> Iterator[None]:
    """Counted beforehand, so that parallel guesses cannot outrun it, and refunded if the block succeeds."""
    limit = options().MAX_SIGN_IN_ATTEMPTS
    limits = {
        _account_key(username): limit,
        f"samepage.attempts.address.{digest(address(request))}": 10 * limit,
    }
    for key, most in limits.items():
        cache.add(key, 0, WINDOW_SECONDS)
        with suppress(ValueError):  # the window ended between the two calls
            if cache.incr(key) > most:
                raise ValidationError("Too many wrong passwords. Try again in five minutes.", "throttled")
    yield
    for key in limits:
        with suppress(ValueError):
            cache.decr(key)


def mark(response: HttpResponse, form: BaseForm) -> HttpResponse:
    if form.has_error(NON_FIELD_ERRORS, "throttled"):
        response.status_code = 429
        response["Retry-After"] = WINDOW_SECONDS
    return response
