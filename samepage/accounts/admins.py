"""A site that manages its own accounts always keeps an admin."""

from collections.abc import Iterable
from typing import Any

from django.contrib.auth import admin as auth_admin
from django.contrib.auth import forms as auth_forms
from django.core.exceptions import ValidationError
from django.db import transaction

from . import links

LAST_ADMIN = "This would leave the site with no admin. Make another user an admin first."
ADMIN_FLAGS = ("is_active", "is_staff", "is_superuser")


@transaction.atomic
def are_the_last(users: Iterable[Any]) -> bool:
    """The answer holds until the caller's transaction ends, so two admins cannot leave at once."""
    leaving = {user.pk for user in users if user.is_superuser}
    if not leaving:
        return False
    locked = links.admins().select_for_update(no_key=True)
    admins = {admin.pk for admin in locked if getattr(admin, "is_staff", True)}
    return bool(admins) and admins <= leaving


class UserChangeForm(auth_forms.UserChangeForm):
    def clean(self) -> dict[str, Any] | None:
        if not all(self.cleaned_data.get(flag, True) for flag in ADMIN_FLAGS) and are_the_last(
            [self.instance]
        ):
            raise ValidationError(LAST_ADMIN)
        return super().clean()


class UserAdmin(auth_admin.UserAdmin):
    form = UserChangeForm

    def get_deleted_objects(self, objs: Any, request: Any) -> Any:
        deleted, counts, forbidden, protected = super().get_deleted_objects(objs, request)
        if are_the_last(objs):
            protected = [*protected, LAST_ADMIN]
        return deleted, counts, forbidden, protected

    @transaction.atomic
    def changelist_view(self, request: Any, extra_context: Any = None) -> Any:
        """Unlike the other views, Django runs this one's bulk deletion in no transaction."""
        return super().changelist_view(request, extra_context)
