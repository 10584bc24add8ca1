from django.urls import include, path

from . import health
from .accounts import entry
from .api import api

app_name = "samepage"

urlpatterns = [
    path("healthz", health.healthz, name="healthz"),
    path("api/", include((api.urls[0], "api"))),
    path("accounts/link/<slug:secret>/", entry.follow_link, name="link"),
]
