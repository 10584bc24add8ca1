"""A site that manages its own accounts always keeps an admin."""

from collections.abc import Iterable

from django.db import transaction

from samepage_core.users import User

from . import links

LAST_ADMIN = "This would leave the site with no admin. Make another user an admin first."


@transaction.atomic
def are_the_last(users: Iterable[User]) -> bool:
    """The answer holds until the caller's transaction ends, so two admins cannot leave at once."""
    leaving = {user.pk for user in users if user.is_superuser}
    if not leaving:
        return False
    locked = links.admins().select_for_update(no_key=True)
    admins = {admin.pk for admin in locked if getattr(admin, "is_staff", True)}
    return bool(admins) and admins <= leaving
