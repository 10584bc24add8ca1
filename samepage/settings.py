"""What Samepage needs of a project's settings. End a settings module with `configure(globals())`."""

import os
from pathlib import Path
from typing import Any
from urllib.parse import unquote, urlsplit

from django.conf import global_settings
from environ import Env

from uistate.conf import ALIAS

from .launcher.home import Home

APPS = [
    "django.contrib.postgres",
    "ninja",
    "uistate",
    "rag",
    "widgets",
    "personas",
    "personas.providers",
    "searchgraph",
    "samepage",
]
OWN_ASGI = "samepage.asgi.application"

# The wheel carries templates and static files inside this package. A checkout has them beside it.
CHECKOUT = Path(__file__).parent.parent


def configure(settings: dict[str, Any]) -> None:
    """Add the apps, and fill in what the project has not set. Nothing that it has set is replaced."""
    # Each project has embedded services of its own, as it would have its own SQLite file.
    project = Path(str(settings.get("BASE_DIR") or Path(settings["__file__"]).parent))
    os.environ["SAMEPAGE_HOME"] = os.environ.get("SAMEPAGE_HOME") or str(project / ".samepage")
    apps = list(settings["INSTALLED_APPS"])
    settings["INSTALLED_APPS"] = apps + [app for app in APPS if app not in apps]
    if "DATABASES" not in settings:
        settings["DATABASES"] = {"default": database(os.environ.get("DATABASE_URL", ""))}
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
    return config | {
        "ENGINE": "samepage.postgresql",
        # libpq spells a socket folder with percent signs, which django-environ leaves in.
        "HOST": unquote(config["HOST"]),
        "OPTIONS": {**config.get("OPTIONS", {}), "pool": pool},
    }


def redis_url(settings: dict[str, Any]) -> str:
    if url := os.environ.get("REDIS_URL"):
        return url
    if (broker := str(settings.get("CELERY_BROKER_URL"))).startswith(("redis://", "rediss://")):
        return broker
    return f"unix://{Home.current().valkey_socket}"


def use_redis(settings: dict[str, Any], url: str) -> None:
    cache = {"BACKEND": "django.core.cache.backends.redis.RedisCache", "LOCATION": url}
    layer = {"BACKEND": "channels_redis.pubsub.RedisPubSubChannelLayer", "CONFIG": {"hosts": [url]}}
    settings["CACHES"] = {ALIAS: cache, **settings.get("CACHES", global_settings.CACHES)}
    settings["CHANNEL_LAYERS"] = {ALIAS: layer, **settings.get("CHANNEL_LAYERS", {})}
    parts = urlsplit(url)
    settings.setdefault(
        "CELERY_BROKER_URL", f"redis+socket://{parts.path}" if parts.scheme == "unix" else url
    )
    settings.setdefault("CELERY_BROKER_CONNECTION_RETRY_ON_STARTUP", True)
    settings.setdefault("CELERY_BROKER_CONNECTION_MAX_RETRIES", None)
