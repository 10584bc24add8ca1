"""Printed for the test, from inside the host."""

from celery import current_app
from django.core.cache import caches

from samepage.models import Token

from .models import Member

print(
    {
        "inactive": [member.email for member in Member.objects.filter(is_active=False)],
        "celery": current_app.main,
        "cache": type(caches["default"]).__name__,
        "token": Token.issue(Member.objects.get(is_superuser=True), "Test"),
    }
)
