from asgiref.sync import iscoroutinefunction
from django.conf import settings
from django.contrib.auth import get_user
from django.db import close_old_connections
from django.http import HttpRequest
from ninja.errors import HttpError
from ninja.security.base import AuthBase
from ninja.utils import check_csrf

from samepage.models import Token
from samepage_core.errors import Refused, TooFast
from samepage_core.rates import Rate
from samepage_core.users import User

from ..options import options

_requests = Rate("requests", 60)


class Credentials(AuthBase):
    def __call__(self, request: HttpRequest) -> User | None:
        user = self.identify(request)
        # The connection goes back to its pool before an async view starts to wait.
        if request.resolver_match and iscoroutinefunction(request.resolver_match.func):
            close_old_connections()
        if user:
            limit = options().MAX_REQUESTS_PER_MINUTE
            if wait := _requests.use(user.pk, limit):
                raise TooFast(f"The limit is {limit:,} requests a minute.", wait)
            if "\0" in request.path or "%00" in request.META.get("QUERY_STRING", ""):
                raise Refused("NUL characters are not allowed.")
        return user

    def identify(self, request: HttpRequest) -> User | None:
        raise NotImplementedError


class Bearer(Credentials):
    openapi_type = "http"
    openapi_scheme = "bearer"

    def identify(self, request: HttpRequest) -> User | None:
        authorization = request.headers.get("Authorization", "")
        user = Token.holder(authorization)
        if not user and authorization.lower().startswith("bearer"):
            raise HttpError(401, "This token is unknown or was revoked.")
        return user


class Cookie(Credentials):
    openapi_type = "apiKey"
    openapi_in = "cookie"
    openapi_name = settings.SESSION_COOKIE_NAME
    csrf = True  # tells the docs page to send the token

    def identify(self, request: HttpRequest) -> User | None:
        user = get_user(request)
        if not user.is_active:
            raise HttpError(401, "Sign in, or send the header Authorization: Bearer TOKEN.")
        if check_csrf(request):
            raise HttpError(403, "With the sign-in cookie, send the page's CSRF token as X-CSRFToken.")
        return user
