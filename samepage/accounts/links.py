"""One-time links, which sign a user in or set up the first admin."""

import time

from django.contrib.auth import get_user_model
from django.db.models import QuerySet
from django.http import HttpRequest
from django.urls import reverse

from samepage.models import Link
from samepage_core.users import User

from ..home import Home
from ..options import options

FOLLOWED_AT = "samepage.link_followed_at"


def admins() -> QuerySet[User]:
    return get_user_model()._default_manager.filter(is_superuser=True, is_active=True).order_by("pk")


def site_url() -> str:
    if options().SITE_URL:
        return options().SITE_URL.rstrip("/")
    file = Home.named().site_url
    return file.read_text() if file.exists() else "http://127.0.0.1:8000"


def issue(user: User | None) -> str:
    return site_url() + reverse("samepage:link", args=[Link.issue(user)])


def for_operator() -> str:
    return issue(admins().first())


def followed_lately(request: HttpRequest) -> bool:
    """A link is how someone who has forgotten their password gets in, so for a while it stands for one."""
    return time.time() - request.session.get(FOLLOWED_AT, 0) < 60 * options().LINK_MINUTES
