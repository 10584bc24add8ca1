"""What Samepage needs of a project's settings. End a settings module with `configure(globals())`."""

from pathlib import Path
from typing import Any
from urllib.parse import unquote, urlsplit

from environ import Env

from .launcher.home import Home

APPS = [
    "ninja",
    "uistate",
    "rag",
    "widgets",
    "widgets.dashboard",
    "widgets.notes",
    "widgets.chess",
    "personas",
    "personas.providers",
    "searchgraph",
    "samepage",
]

# The wheel carries templates and static files inside this package. A checkout has them beside it.
CHECKOUT = Path(__file__).parent.parent


def configure(settings: dict[str, Any]) -> None:
    """Add the apps, and fill in what the project has not set."""
    home, env = Home.current(), Env()
    apps = list(settings["INSTALLED_APPS"])
    settings["INSTALLED_APPS"] = apps + [app for app in APPS if app not in apps]
    redis_url = env.str("REDIS_URL", "") or f"unix://{home.valkey_socket}"
    defaults = {
        "DATABASES": {"default": database(home, env.str("DATABASE_URL", ""))},
        "ASGI_APPLICATION": "samepage.asgi.application",
        "STATIC_URL": "/static/",
        "STATIC_ROOT": home.static,
        **on_redis(redis_url),
    }
    for name, value in defaults.items():
        settings.setdefault(name, value)
    if not (Path(__file__).parent / "templates").exists():
        engine = settings["TEMPLATES"][0]
        engine["DIRS"] = [*engine.get("DIRS", []), CHECKOUT / "templates"]
        settings["STATICFILES_DIRS"] = [*settings.get("STATICFILES_DIRS", []), CHECKOUT / "static"]


def database(home: Home, url: str) -> dict[str, Any]:
    embedded = {"NAME": "postgres", "USER": "samepage", "HOST": str(home.sockets), "PORT": 5432}
    config: dict[str, Any] = Env.db_url_config(url) if url else embedded
    # Without a short `reconnect_timeout`, the pool's back-off outlasts a restart of the server by minutes.
    pool = {"min_size": 2, "max_size": 48, "timeout": 5, "max_idle": 60, "reconnect_timeout": 2}
    return config | {
        "ENGINE": "samepage.postgresql",
        # libpq spells a socket folder with percent signs, which django-environ leaves in.
        "HOST": unquote(config["HOST"]),
        "OPTIONS": {**config.get("OPTIONS", {}), "pool": pool},
    }


def on_redis(url: str) -> dict[str, Any]:
    parts = urlsplit(url)
    return {
        "CACHES": {"default": {"BACKEND": "django.core.cache.backends.redis.RedisCache", "LOCATION": url}},
        "CHANNEL_LAYERS": {
            "default": {
                "BACKEND": "channels_redis.pubsub.RedisPubSubChannelLayer",
                "CONFIG": {"hosts": [url]},
            }
        },
        "CELERY_BROKER_URL": f"redis+socket://{parts.path}" if parts.scheme == "unix" else url,
        "CELERY_BROKER_CONNECTION_RETRY_ON_STARTUP": True,
        "CELERY_BROKER_CONNECTION_MAX_RETRIES": None,
    }
