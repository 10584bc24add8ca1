"""One-time links, which sign a user in or set up the first admin."""

from typing import Any

from django.contrib.auth import get_user_model
from django.db.models import QuerySet
from django.urls import reverse

from samepage.launcher.home import Home
from samepage.models import Link
from uistate.conf import options


def admins() -> QuerySet[Any]:
    return get_user_model()._default_manager.filter(is_superuser=True, is_active=True).order_by("pk")


def site_url() -> str:
    if options().SITE_URL:
        return options().SITE_URL.rstrip("/")
    file = Home.named().site_url
    return file.read_text() if file.exists() else "http://127.0.0.1:8000"


def issue(user: Any) -> str:
    return site_url() + reverse("samepage:link", args=[Link.issue(user)])


def for_operator() -> str:
    return issue(admins().first())
