from django.contrib import admin

from samepage_core.admin import Ledger, Private

from .models import Credential


@admin.register(Credential)
class CredentialAdmin(Private, Ledger):
    list_display = ["user", "slug", "status", "response_ms", "uses", "saved", "chosen", "checked_at"]
    list_filter = ["saved", "chosen", "checked_at"]
    fields = ["user", "slug", "status", "response_ms", "uses", "saved", "chosen", "checked_at", "due_at"]

    # A column named "model" would be the admin's own attribute.
    @admin.display(description="Model")
    def uses(self, credential: Credential) -> str:
        return credential.model
