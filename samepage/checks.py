"""What is missing or wrong in a host project, each with its fix."""

from collections.abc import Callable, Iterator
from dataclasses import fields
from difflib import get_close_matches
from typing import get_type_hints

from channels.routing import URLRouter, get_default_application
from django.apps import apps
from django.conf import settings
from django.core import checks
from django.core.exceptions import ImproperlyConfigured
from django.core.handlers.asgi import ASGIHandler
from django.db import connection
from django.template import TemplateDoesNotExist, loader
from django.urls import NoReverseMatch, get_script_prefix, resolve, reverse
from django.utils.module_loading import import_string
from pydantic import TypeAdapter, ValidationError

from samepage_core.options import ALIAS

from .options import SiteOptions
from .settings import APPS, LISTED_PAGES, OWN_ASGI
from .worker.application import celery_app

CONFIGURE = "End your settings with `from samepage.settings import configure` and `configure(globals())`."
DJANGO_APPS = [f"django.contrib.{name}" for name in ("auth", "contenttypes", "sessions", "staticfiles")]
MIDDLEWARE = [
    "django.contrib.sessions.middleware.SessionMiddleware",
    "django.contrib.auth.middleware.AuthenticationMiddleware",
]
REQUEST_PROCESSOR = "django.template.context_processors.request"
# Each must have had its turn with the request, or is to get the response with the chat in it.
AHEAD_OF_PAGES = [
    *MIDDLEWARE,
    "csp.middleware.CSPMiddleware",
    "csp.contrib.rate_limiting.RateLimitedCSPMiddleware",
    "django.middleware.csp.ContentSecurityPolicyMiddleware",
    "django.middleware.csrf.CsrfViewMiddleware",
    "django.middleware.gzip.GZipMiddleware",
    "django.middleware.locale.LocaleMiddleware",
]
PER_PROCESS = ("LocMemCache", "DummyCache", "InMemoryChannelLayer")
INCLUDE = 'path("samepage/", include("samepage.urls"))'
SOCKET = "ws/samepage/tab/"

Faults = Iterator[tuple[str, str]]


def check(faults: Callable[[], Faults]) -> Callable[..., list[checks.Error]]:
    """Register a generator of (message, hint). Its name is the id of its errors."""

    def run(**kwargs: object) -> list[checks.Error]:
        return [checks.Error(message, hint, id=f"samepage.{faults.__name__}") for message, hint in faults()]

    checks.register(run, "samepage")
    return run


@check
def options() -> Faults:
    owners = {option.name: kind for kind in SiteOptions.subclasses for option in fields(kind)}
    for key, value in getattr(settings, "SAMEPAGE", {}).items():
        if key not in owners:
            near = get_close_matches(str(key).upper(), owners, n=1)
            yield f"SAMEPAGE has no key {key!r}.", f"Did you mean {near[0]!r}?" if near else "Remove it."
            continue
        kind = owners[key]
        default = f"Its default is {getattr(kind(), key)!r}."
        try:
            TypeAdapter(get_type_hints(kind)[key]).validate_python(value, strict=True)
        except ValidationError as error:
            yield f"SAMEPAGE[{key!r}] has the wrong type. {error.errors()[0]['msg']}.", default
        else:
            if isinstance(value, int | float) and value < 0:
                yield f"SAMEPAGE[{key!r}] is negative.", default


@check
def installed() -> Faults:
    for app in DJANGO_APPS + APPS:
        if not apps.is_installed(app):
            yield (
                f"The app {app!r} is not installed.",
                "Add it to INSTALLED_APPS." if app in DJANGO_APPS else CONFIGURE,
            )


@check
def middleware() -> Faults:
    present = [found for found in map(import_string, settings.MIDDLEWARE) if isinstance(found, type)]
    for needed in MIDDLEWARE:
        if not any(issubclass(found, import_string(needed)) for found in present):
            yield "Samepage cannot tell who is signed in.", f"Add {needed!r} to MIDDLEWARE."


@check
def pages() -> Faults:
    prefixes = SiteOptions.current().PAGES
    for prefix in prefixes if isinstance(prefixes, list) else ():
        if not str(prefix).startswith("/"):
            yield f"SAMEPAGE['PAGES'] has {prefix!r}, which is not a path.", 'Write it as in "/admin/".'
    if prefixes and LISTED_PAGES not in settings.MIDDLEWARE:
        yield "The pages under PAGES would get no chat.", f"{CONFIGURE} Set MIDDLEWARE before that."
    elif prefixes:
        for later in settings.MIDDLEWARE[settings.MIDDLEWARE.index(LISTED_PAGES) :]:
            if later in AHEAD_OF_PAGES:
                yield (
                    f"{later!r} comes too late for the pages under PAGES.",
                    f"Put it ahead of {LISTED_PAGES!r}.",
                )


@checks.register("samepage", deploy=True)
def wsgi(**kwargs: object) -> list[checks.Warning]:
    if not settings.WSGI_APPLICATION:
        return []
    message = "WSGI_APPLICATION is set, but a WSGI server has no WebSockets, so the chat would be off."
    hint = (
        "Serve the site with `manage.py up`. Or run `manage.py worker`, and send /ws/samepage/ to "
        "an ASGI server that runs ASGI_APPLICATION. "
        "Then remove WSGI_APPLICATION, or silence this check."
    )
    return [checks.Warning(message, hint, id="samepage.wsgi")]


@check
def database() -> Faults:
    if connection.vendor != "postgresql":
        yield (
            f"Samepage needs PostgreSQL with pgvector as its database, not {connection.display_name}.",
            "Point DATABASES at such a server. Or, to start on an empty embedded one, put `del DATABASES` "
            "before `configure(globals())`; dumpdata and loaddata carry your rows over.",
        )


@check
def services() -> Faults:
    for setting in ("CACHES", "CHANNEL_LAYERS"):
        backend = getattr(settings, setting, {}).get(ALIAS, {}).get("BACKEND")
        if not backend:
            yield f"{setting} has no entry {ALIAS!r}.", f"{CONFIGURE} Set {setting} before that."
        elif backend.endswith(PER_PROCESS):
            yield (
                f"{setting}[{ALIAS!r}] is not shared between the web and worker processes.",
                "Remove that entry, and configure() supplies one.",
            )
    if not celery_app().conf.broker_url:
        yield (
            f"The Celery app {celery_app().main!r} has no broker.",
            'Call its config_from_object("django.conf:settings", namespace="CELERY").',
        )


@check
def templates() -> Faults:
    try:
        engine = loader.get_template("samepage/assets.html").template.engine  # type: ignore[attr-defined]
    except TemplateDoesNotExist:
        yield "Samepage's templates are not found.", "In TEMPLATES, use DjangoTemplates with APP_DIRS on."
        return
    if REQUEST_PROCESSOR not in engine.context_processors:
        yield (
            "Templates do not get the request.",
            f"Add {REQUEST_PROCESSOR!r} to context_processors in TEMPLATES.",
        )


@check
def urls() -> Faults:
    try:
        paths = [reverse("samepage:link", args=["secret"]), reverse("samepage:api:ask")]
    except NoReverseMatch:
        yield "Samepage's URLs are not included.", f"Add {INCLUDE} to urlpatterns in {settings.ROOT_URLCONF}."
        return
    for path in paths:
        if "samepage" not in (match := resolve("/" + path.removeprefix(get_script_prefix()))).app_names:
            yield (
                f"The pattern {match.route!r} takes Samepage's address {path}.",
                f"Put {INCLUDE} ahead of it.",
            )


def may_route_socket(application: object) -> bool:
    """An application that cannot be looked into gets the benefit of the doubt."""
    if hasattr(application, "application_mapping"):
        return may_route_socket(application.application_mapping.get("websocket"))
    if isinstance(application, URLRouter):
        return any(route.pattern.match(SOCKET) for route in application.routes)
    if inner := getattr(application, "inner", None) or getattr(application, "application", None):
        return may_route_socket(inner)
    return application is not None and not isinstance(application, ASGIHandler)


@check
def socket() -> Faults:
    name = getattr(settings, "ASGI_APPLICATION", None)
    try:
        if name != OWN_ASGI and not may_route_socket(get_default_application()):
            yield (
                f"{name} has no route for /{SOCKET}.",
                "Add samepage.routing.websocket_urlpatterns to its URLRouter for websockets, "
                "or remove ASGI_APPLICATION to use Samepage's.",
            )
    except ImproperlyConfigured as error:
        yield f"{error}.", "Correct ASGI_APPLICATION, or remove it and let configure() set it."
