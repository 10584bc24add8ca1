from django.contrib import admin

from uistate.console import Ledger

from .models import Credential


@admin.register(Credential)
class CredentialAdmin(Ledger):
    list_display = ["user", "slug", "status", "response_ms", "model", "saved", "chosen", "checked_at"]
    list_filter = ["saved", "chosen", "checked_at"]
    exclude = ["sealed"]
