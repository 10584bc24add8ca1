"""The standalone site. The wheel carries this package under another name, so it never spells its own."""

import hashlib
import os
from dataclasses import fields
from importlib.util import find_spec
from urllib.parse import urlsplit

from environ import Env

from samepage.home import Home
from samepage.options import SiteOptions
from samepage.settings import configure

env = Env()

os.environ["SAMEPAGE_HOME"] = str(Home.current().path)

public = urlsplit(env.str("SAMEPAGE_SITE_URL", ""))

SAMEPAGE: dict[str, object] = {
    # Samepage speaks no TLS itself, so an https address means a proxy.
    "PROXY_COUNT": int(public.scheme == "https"),
    "CELERY_APP": f"{__package__}.celery.app",
    "MANAGE_ACCOUNTS": True,
    "SAMPLE_CONTENT": True,
}
SAMEPAGE |= {
    option.name: env(name) if option.type is str else env.json(name)
    for option in fields(SiteOptions)
    if (name := f"SAMEPAGE_{option.name}") in env
}

SECRET_KEY = env.str("SAMEPAGE_SECRET_KEY", "") or Home.current().secret_key()
SECRET_KEY_FALLBACKS = env.list("SAMEPAGE_SECRET_KEY_FALLBACKS", default=[])
DEBUG = env.bool("SAMEPAGE_DEBUG", False)
ALLOWED_HOSTS = ["127.0.0.1", "localhost", *env.list("SAMEPAGE_ALLOWED_HOSTS", default=[])]
if public.hostname:
    ALLOWED_HOSTS.append(public.hostname)
    CSRF_TRUSTED_ORIGINS = [f"{public.scheme}://{public.netloc}"]
if public.scheme == "https":
    SESSION_COOKIE_SECURE = CSRF_COOKIE_SECURE = SECURE_SSL_REDIRECT = True
    SECURE_PROXY_SSL_HEADER = ("HTTP_X_FORWARDED_PROTO", "https")
    SECURE_SSL_HOST = public.netloc
    SECURE_REDIRECT_EXEMPT = ["^healthz$", "^metrics$"]
    SECURE_HSTS_SECONDS = env.int("SAMEPAGE_HSTS_SECONDS", 365 * 24 * 60 * 60)
    SECURE_HSTS_INCLUDE_SUBDOMAINS = SECURE_HSTS_PRELOAD = True

# Cookies ignore ports, so instances on one host need names of their own.
instance = hashlib.sha256(f"cookies {SECRET_KEY}".encode()).hexdigest()[:8]
SESSION_COOKIE_NAME = f"sessionid_{instance}"
CSRF_COOKIE_NAME = f"csrftoken_{instance}"
MESSAGE_STORAGE = "django.contrib.messages.storage.session.SessionStorage"

INSTALLED_APPS = [
    "django.contrib.admin",
    "django.contrib.auth",
    "django.contrib.contenttypes",
    "django.contrib.messages",
    "django.contrib.sessions",
    "django.contrib.staticfiles",
    "widgets.dashboard",
    "widgets.notes",
]
if find_spec("chess"):
    INSTALLED_APPS.append("widgets.chess")
MIDDLEWARE = [
    "samepage.middleware.ContentSecurityPolicy",
    "django.middleware.security.SecurityMiddleware",
    "django.contrib.sessions.middleware.SessionMiddleware",
    "django.middleware.common.CommonMiddleware",
    "django.middleware.csrf.CsrfViewMiddleware",
    "django.contrib.auth.middleware.AuthenticationMiddleware",
    "django.contrib.messages.middleware.MessageMiddleware",
    "django.middleware.clickjacking.XFrameOptionsMiddleware",
    "samepage.middleware.OutagePage",
]
ROOT_URLCONF = f"{__package__}.urls"
TEMPLATES = [
    {
        "BACKEND": "django.template.backends.django.DjangoTemplates",
        "APP_DIRS": True,
        "OPTIONS": {
            "context_processors": [
                "django.template.context_processors.request",
                "django.contrib.auth.context_processors.auth",
                "django.contrib.messages.context_processors.messages",
            ]
        },
    }
]
STORAGES = {
    "default": {"BACKEND": "django.core.files.storage.FileSystemStorage"},
    "staticfiles": {"BACKEND": "servestatic.storage.CompressedStaticFilesStorage"},
}
TIME_ZONE = "UTC"

LOGIN_URL = LOGOUT_REDIRECT_URL = "samepage:sign_in"
LOGIN_REDIRECT_URL = "/"
AUTH_PASSWORD_VALIDATORS = [
    {"NAME": f"django.contrib.auth.password_validation.{name}Validator"}
    for name in ("UserAttributeSimilarity", "MinimumLength", "CommonPassword", "NumericPassword")
]

LOGGING = {
    "version": 1,
    "disable_existing_loggers": False,
    "formatters": {
        "text": {"()": "samepage.monitoring.logs.Text"},
        "json": {"()": "samepage.monitoring.logs.Json"},
    },
    "filters": {"available": {"()": "samepage.monitoring.logs.Available"}},
    "handlers": {
        "console": {
            "class": "logging.StreamHandler",
            "formatter": env.str("SAMEPAGE_LOG_FORMAT", "text").lower(),
        }
    },
    "root": {"handlers": ["console"], "level": env.str("SAMEPAGE_LOG_LEVEL", "WARNING").upper()},
    "loggers": {
        "django": {"handlers": [], "level": "WARNING"},
        "django.request": {"level": "ERROR", "filters": ["available"]},
        "psycopg.pool": {"level": "ERROR"},
    },
}
# Silences a warning. It would cancel only tasks that are acknowledged late, and we have none.
CELERY_WORKER_CANCEL_LONG_RUNNING_TASKS_ON_CONNECTION_LOSS = True
CELERY_WORKER_HIJACK_ROOT_LOGGER = False
CELERY_WORKER_ENABLE_REMOTE_CONTROL = False

configure(globals())
