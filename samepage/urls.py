from importlib import import_module
from typing import Any

from django.apps import apps
from django.contrib.auth.decorators import login_not_required
from django.db import transaction
from django.urls import include, path

from samepage_core.database.fair_share import in_turn

from .accounts import account, entry
from .api import client_script, diagnosis, streams
from .api.failures import unknown_path
from .api.routers import api
from .monitoring import health, metrics
from .options import options

app_name = "samepage"


def self_contained(view: Any) -> Any:
    """Exempt from a host's LoginRequiredMiddleware, which knows no tokens, and from ATOMIC_REQUESTS."""
    return login_not_required(transaction.non_atomic_requests(view))


endpoints: list[Any] = api.urls[0]
for endpoint in endpoints:
    view = unknown_path if endpoint.name == "api-root" else endpoint.callback
    endpoint.callback = self_contained(streams.guarded(view))

urlpatterns = [
    path("healthz", self_contained(health.healthz), name="healthz"),
    path("metrics", self_contained(metrics.serve), name="metrics"),
    path("api/", include((endpoints, "api"))),
    path("client.js", self_contained(client_script.client_script), name="client"),
    path("scripts/<slug:version>/<path:name>", self_contained(client_script.script), name="script"),
    path("diagnosis/", self_contained(diagnosis.diagnose), name="diagnosis"),
    path("embed/", self_contained(client_script.tags), name="embed"),
]

pages = [
    path("accounts/", account.overview, name="account"),
    path("accounts/link/<slug:secret>/", entry.follow_link, name="link"),
    path("accounts/tokens/<int:token_id>/revoke/", account.revoke_token, name="revoke_token"),
    path("accounts/export/", account.export, name="export"),
]

# In a host, these would be a way round its own sign-in and its rules for closing an account.
if options().MANAGE_ACCOUNTS:
    pages += [
        path("accounts/sign-in/", entry.SignIn.as_view(), name="sign_in"),
        path("accounts/sign-out/", account.SignOut.as_view(), name="sign_out"),
        path("accounts/password/", account.change_password, name="password"),
        path("accounts/erase/", account.erase, name="erase"),
    ]

for app in ("widgets.dashboard", "widgets.notes"):
    if apps.is_installed(app):
        pages += import_module(f"{app}.urls").urlpatterns

urlpatterns += [path(str(page.pattern), in_turn(page.callback), name=page.name) for page in pages]
