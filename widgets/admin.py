from django.contrib import admin

from uistate.console import Ledger

from .models import Proposal


@admin.register(Proposal)
class ProposalAdmin(Ledger):
    list_display = ["created_at", "user", "proposed_by", "description", "status", "error"]
    list_filter = ["status", "created_at"]
