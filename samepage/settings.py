"""What Samepage needs of a project's settings. End a settings module with `configure(globals())`."""

import os
from pathlib import Path
from typing import Any
from urllib.parse import unquote

from django.conf import global_settings
from environ import Env

from samepage_core.options import ALIAS

from . import broker
from .home import Home

APPS = [
    "django.contrib.postgres",
    "ninja",
    "samepage_core",
    "uistate",
    "rag",
    "widgets",
    "personas",
    "personas.providers",
    "searchgraph",
    "samepage",
]
DEVELOPMENT = "samepage.development"
# The first app that has a command wins. One of the host's own ahead of these keeps its `runserver`.
OTHER_RUNSERVERS = ("daphne", "django.contrib.staticfiles")
LISTED_PAGES = "widgets.pages.middleware.ListedPages"
OWN_ASGI = "samepage.asgi.application"
POSTGRESQL = ("postgresql", "postgis")
# A server that has left the network sends nothing, not even a refusal.
DATABASE_DEADLINES = {
    "connect_timeout": 5,
    "keepalives_idle": 10,
    "keepalives_interval": 5,
    "keepalives_count": 3,
    "tcp_user_timeout": 60_000,
}

# The wheel carries templates and static files inside this package. A checkout has them beside it.
CHECKOUT = Path(__file__).parent.parent


def configure(settings: dict[str, Any]) -> None:
    """Add the apps, and fill in what the project has not set. Nothing that it has set is replaced."""
    # Each project has embedded services of its own, as it would have its own SQLite file.
    project = Path(str(settings.get("BASE_DIR") or Path(settings["__file__"]).parent))
    os.environ["SAMEPAGE_HOME"] = os.environ.get("SAMEPAGE_HOME") or str(project / ".samepage")
    apps = list(settings["INSTALLED_APPS"])
    if DEVELOPMENT not in apps:
        others = (place for place, app in enumerate(apps) if app.startswith(OTHER_RUNSERVERS))
        apps.insert(next(others, len(apps)), DEVELOPMENT)
    settings["INSTALLED_APPS"] = apps + [app for app in APPS if app not in apps]
    if LISTED_PAGES not in (middleware := list(settings.get("MIDDLEWARE", []))):
        settings["MIDDLEWARE"] = [*middleware, LISTED_PAGES]
    if "DATABASES" not in settings:
        settings["DATABASES"] = {"default": database(os.environ.get("DATABASE_URL", ""))}
    default = settings["DATABASES"].get("default", {})
    if default.get("ENGINE", "").endswith(POSTGRESQL):
        default["OPTIONS"] = DATABASE_DEADLINES | default.get("OPTIONS", {})
    settings.setdefault("ASGI_APPLICATION", OWN_ASGI)
    settings.setdefault("STATIC_URL", "/static/")
    settings.setdefault("STATIC_ROOT", Home.named().static)
    use_redis(settings, redis_url(settings))
    if not (Path(__file__).parent / "templates").exists():
        engine = settings["TEMPLATES"][0]
        engine["DIRS"] = [*engine.get("DIRS", []), CHECKOUT / "templates"]
        settings["STATICFILES_DIRS"] = [*settings.get("STATICFILES_DIRS", []), CHECKOUT / "static"]


def database(url: str) -> dict[str, Any]:
    embedded = {"NAME": "postgres", "USER": "samepage", "PORT": 5432}
    config: dict[str, Any] = (
        Env.db_url_config(url) if url else embedded | {"HOST": str(Home.current().sockets)}
    )
    # Without a short `reconnect_timeout`, the pool's back-off outlasts a restart of the server by minutes.
    pool = {"min_size": 2, "max_size": 48, "timeout": 5, "max_idle": 60, "reconnect_timeout": 2}
    return {
        # They would be lost behind a pooler such as PgBouncer, and Django's own forms use them.
        "DISABLE_SERVER_SIDE_CURSORS": True,
        **config,
        "ENGINE": "samepage.postgresql",
        # libpq spells a socket folder with percent signs, which django-environ leaves in.
        "HOST": unquote(config["HOST"]),
        "OPTIONS": {**config.get("OPTIONS", {}), "pool": pool},
    }


def redis_url(settings: dict[str, Any]) -> str:
    if url := os.environ.get("REDIS_URL"):
        return broker.normalized(url)
    if (own := str(settings.get("CELERY_BROKER_URL"))).startswith(("redis://", "rediss://")):
        return broker.normalized(own)
    return f"unix://{Home.current().valkey_socket}"


def use_redis(settings: dict[str, Any], url: str) -> None:
    settings["CACHES"] = {ALIAS: broker.cache(url), **settings.get("CACHES", global_settings.CACHES)}
    settings["CHANNEL_LAYERS"] = {ALIAS: broker.layer(url), **settings.get("CHANNEL_LAYERS", {})}
    settings.setdefault("CELERY_BROKER_URL", broker.celery_url(url))
    settings.setdefault("CELERY_BROKER_CONNECTION_RETRY_ON_STARTUP", True)
    settings.setdefault("CELERY_BROKER_CONNECTION_MAX_RETRIES", None)
    # Celery prefers the environment to its settings.
    used = str(os.environ.get("CELERY_BROKER_URL") or settings["CELERY_BROKER_URL"])
    if used.startswith("redis"):
        own = settings.get("CELERY_BROKER_TRANSPORT_OPTIONS", {})
        settings["CELERY_BROKER_TRANSPORT_OPTIONS"] = broker.DEADLINES | own
    if used.startswith("rediss://"):
        settings.setdefault("CELERY_BROKER_USE_SSL", {**broker.VERIFIED})
