"""Printed for the test, from inside the host."""

from celery import current_app
from django.core.cache import caches

from personas.models import Persona
from samepage.models import Token

from .models import Member

print(
    {
        "users": [member.email for member in Member.objects.all()],
        "personas": sorted(Persona.objects.values_list("handle", flat=True)),
        "celery": current_app.main,
        "cache": type(caches["default"]).__name__,
        "token": Token.issue(Member.objects.get(is_superuser=True), "Test"),
    }
)
