from django.contrib import admin
from django.contrib.auth import get_user_model
from django.http import HttpRequest

from .models import Link, Token


class CredentialAdmin(admin.ModelAdmin):
    """For finding and revoking. A credential is made only where its secret can be shown."""

    list_select_related = ["user"]
    search_fields = [f"=user__{get_user_model().USERNAME_FIELD}"]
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
