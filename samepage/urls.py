from django.apps import apps
from django.contrib.auth.views import LogoutView
from django.urls import include, path

from . import health
from .accounts import account, entry
from .api import api

app_name = "samepage"

urlpatterns = [
    path("healthz", health.healthz, name="healthz"),
    path("api/", include((api.urls[0], "api"))),
    path("accounts/", account.overview, name="account"),
    path("accounts/sign-in/", entry.SignIn.as_view(), name="sign_in"),
    path("accounts/sign-out/", LogoutView.as_view(next_page="samepage:sign_in"), name="sign_out"),
    path("accounts/link/<slug:secret>/", entry.follow_link, name="link"),
    path("accounts/password/", account.change_password, name="password"),
    path("accounts/tokens/<int:token_id>/revoke/", account.revoke_token, name="revoke_token"),
    path("accounts/export/", account.export, name="export"),
    path("accounts/erase/", account.erase, name="erase"),
]

urlpatterns += [
    path("", include(f"{app}.urls"))
    for app in ("widgets.dashboard", "widgets.notes")
    if apps.is_installed(app)
]
