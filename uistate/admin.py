"""That a widget changed, and never what it showed: that holds searches, titles and what was typed."""

from django.contrib import admin
from django.db.models import QuerySet
from django.http import HttpRequest

from samepage_core.admin import Ledger

from .models import HistoryEntry, Tab, WidgetState


class LiveFilter(admin.SimpleListFilter):
    title = parameter_name = "presence"

    def lookups(self, request: HttpRequest, model_admin: object) -> list[tuple[str, str]]:
        return [("live", "Live")]

    def queryset(self, request: HttpRequest, queryset: QuerySet[Tab]) -> QuerySet[Tab]:
        return queryset & Tab.objects.live() if self.value() else queryset


@admin.register(Tab)
class TabAdmin(Ledger):
    fields = list_display = ("key", "user", "path", "present", "expires_at")
    list_filter = [LiveFilter]


@admin.register(WidgetState)
class WidgetStateAdmin(Ledger):
    fields = list_display = (
        "instance",
        "widget_type",
        "user",
        "troubled",
        "version",
        "mounted",
        "updated_at",
    )
    list_filter = ["mounted", "frame"]

    @admin.display(boolean=True, description="Has a problem")
    def troubled(self, state: WidgetState) -> bool:
        return bool(state.problems)


@admin.register(HistoryEntry)
class HistoryEntryAdmin(Ledger):
    fields = list_display = ("at", "user", "kind", "widget_type", "action")
    list_filter = ["kind", "at"]
