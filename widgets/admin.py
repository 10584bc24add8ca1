from django.contrib import admin

from samepage_core.admin import Ledger

from .models import Proposal


@admin.register(Proposal)
class ProposalAdmin(Ledger):
    """Without the description, arguments and error, which hold the user's titles, queries and refusals."""

    list_display = ("created_at", "user", "proposed_by", "widget_type", "action", "status")
    fields = (*list_display, "decided_at")
    list_filter = ["status", "created_at"]
