from django.contrib import admin
from django.contrib.auth import get_user_model
from django.contrib.auth.admin import UserAdmin
from django.http import HttpRequest

from uistate.conf import options

from .accounts import admins
from .models import Link, Token

User = get_user_model()

# A host's own admin for its users has its own rules.
if (
    options().MANAGE_ACCOUNTS
    and admin.site.is_registered(User)
    and type(admin.site.get_model_admin(User)) is UserAdmin
):
    admin.site.unregister(User)
    admin.site.register(User, admins.UserAdmin)


class CredentialAdmin(admin.ModelAdmin):
    """For finding and revoking. A credential is made only where its secret can be shown."""

    list_select_related = ["user"]
    search_fields = [f"=user__{User.USERNAME_FIELD}"]
    show_full_result_count = False

    def has_add_permission(self, request: HttpRequest) -> bool:
        return False

    def has_change_permission(self, request: HttpRequest, obj: object = None) -> bool:
        return False


@admin.register(Token)
class TokenAdmin(CredentialAdmin):
    fields = list_display = ("name", "user", "created", "last_used")
    list_filter = ["created", "last_used"]


@admin.register(Link)
class LinkAdmin(CredentialAdmin):
    fields = list_display = ("user", "expires")
    list_filter = ["expires"]
