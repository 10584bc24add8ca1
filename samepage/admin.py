from typing import Any

from django.contrib import admin
from django.contrib.auth import forms as auth_forms
from django.contrib.auth import get_user_model
from django.contrib.auth.admin import UserAdmin
from django.core.exceptions import ValidationError
from django.db import transaction
from django.http import HttpRequest, HttpResponse

from samepage_core.admin import Private, ReadOnly

from .accounts import admins
from .models import Link, Token
from .options import options

User = get_user_model()
ADMIN_FLAGS = ("is_active", "is_staff", "is_superuser")


class UserChangeForm(auth_forms.UserChangeForm):
    def clean(self) -> dict[str, object] | None:
        stays_admin = all(self.cleaned_data.get(flag, True) for flag in ADMIN_FLAGS)
        if not stays_admin and admins.are_the_last([self.instance]):
            raise ValidationError(admins.LAST_ADMIN)
        return super().clean()


class GuardedUserAdmin(UserAdmin):
    form = UserChangeForm

    def get_deleted_objects(self, objs: Any, request: HttpRequest) -> Any:
        deleted, counts, forbidden, protected = super().get_deleted_objects(objs, request)
        if admins.are_the_last(objs):
            protected = [*protected, admins.LAST_ADMIN]
        return deleted, counts, forbidden, protected

    @transaction.atomic
    def changelist_view(
        self, request: HttpRequest, extra_context: dict[str, object] | None = None
    ) -> HttpResponse:
        """Unlike the other views, Django runs this one's bulk deletion in no transaction."""
        return super().changelist_view(request, extra_context)


# A host's own admin for its users has its own rules.
if (
    options().MANAGE_ACCOUNTS
    and admin.site.is_registered(User)
    and type(admin.site.get_model_admin(User)) is UserAdmin
):
    admin.site.unregister(User)
    admin.site.register(User, GuardedUserAdmin)


class CredentialAdmin(Private, ReadOnly):
    """For finding and revoking. A credential is made only where its secret can be shown."""

    list_select_related = ["user"]
    search_fields = [f"=user__{User.USERNAME_FIELD}"]


@admin.register(Token)
class TokenAdmin(CredentialAdmin):
    fields = list_display = ("name", "user", "created", "last_used")
    list_filter = ["created", "last_used"]


@admin.register(Link)
class LinkAdmin(CredentialAdmin):
    fields = list_display = ("user", "expires")
    list_filter = ["expires"]
