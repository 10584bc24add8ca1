from django.contrib import admin
from django.db.models import QuerySet
from django.http import HttpRequest
from django.utils.html import format_html, format_html_join

from samepage_core.admin import Ledger, Searchable

from ..models import Alert, Run
from ..widgets.display import NODES


class SlowFilter(admin.SimpleListFilter):
    title = parameter_name = "duration"

    def lookups(self, request: HttpRequest, model_admin: object) -> list[tuple[str, str]]:
        return [(limit, f"Over {limit} ms") for limit in ("100", "500", "5000")]

    def queryset(self, request: HttpRequest, queryset: QuerySet[Run]) -> QuerySet[Run]:
        limit = self.value() or ""
        return queryset.filter(milliseconds__gt=int(limit)) if limit.isdecimal() else queryset


@admin.register(Run)
class RunAdmin(Ledger):
    """Timings only: what a user searched for and found is theirs."""

    list_display = ["created_at", "user", "collection", "result_count", "milliseconds", "slowest", "degraded"]
    list_filter = ["degraded", "waiting", SlowFilter, "created_at"]
    fields = [
        "created_at",
        "user",
        "collection",
        "result_count",
        "milliseconds",
        "stages",
        "degraded",
        "refusal",
    ]
    ordering = ["-created_at"]
    search_help_text = "The start of a user's name."

    def get_queryset(self, request: HttpRequest) -> QuerySet[Run]:
        return super().get_queryset(request).defer("compressed", "request")

    @admin.display(description="Slowest stage")
    def slowest(self, run: Run) -> str:
        return max(run.timings, key=run.timings.get, default="")

    def stages(self, run: Run) -> str:
        rows = [(node, run.milliseconds, run.timings[node]) for node in NODES if node in run.timings]
        line = '<tr><td>{0}</td><td><meter max="{1}" value="{2}"></meter></td><td>{2} ms</td></tr>'
        return format_html("<table>{}</table>", format_html_join("", line, rows))


@admin.register(Alert)
class AlertAdmin(Searchable):
    list_display = ["message", "collection", "type", "severity", "count", "last_seen", "advice"]
    list_filter = ["severity", "type"]
    search_fields = ["message", "collection"]
    search_help_text = "Delete an alert to dismiss it."
    ordering = ["-last_seen"]

    has_delete_permission = admin.ModelAdmin.has_delete_permission
