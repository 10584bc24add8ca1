"""The peers sign in the same users, from the same database, as Samepage does in the run."""

import json
import os

globals().update(json.loads(os.environ["PEER_SETTINGS"]))

ALLOWED_HOSTS = ["127.0.0.1"]
INSTALLED_APPS = ["django.contrib.auth", "django.contrib.contenttypes", "django.contrib.sessions", "channels"]
MIDDLEWARE = [
    "django.contrib.sessions.middleware.SessionMiddleware",
    "django.contrib.auth.middleware.AuthenticationMiddleware",
]
TEMPLATES = [{"BACKEND": "django.template.backends.django.DjangoTemplates"}]
ROOT_URLCONF = __name__
urlpatterns = []

if os.environ["PEER"] == "djust":
    INSTALLED_APPS += ["djust"]
    LIVEVIEW_ALLOWED_MODULES = ["djust_site"]
    LIVEVIEW_CONFIG = {"rate_limit": {"rate": 10**6, "burst": 10**6, "max_connections_per_ip": 10**6}}
