"""The types of a host's user model, which is not known until its settings are."""

from typing import TYPE_CHECKING, TypeAlias
from uuid import UUID

from django.http import HttpRequest

if TYPE_CHECKING:
    # Checked as Django's own. Source uses only what docs/hosting.md asks of a host's model.
    from django.contrib.auth.models import User as User

    UserId: TypeAlias = int | str
else:
    User = object
    UserId = int | str | UUID


class SignedInRequest(HttpRequest):
    """What a view behind `login_required` receives."""

    user: User
