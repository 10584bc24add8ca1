from typing import Any

from django import forms
from django.contrib import admin
from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.urls import reverse
from django.utils.html import format_html, format_html_join

from uistate import workers
from uistate.conf import options
from uistate.console import Ledger

from . import tasks
from .catalog import uploads
from .display import NODES
from .models import Alert, Collection, Import, Record, Run

REFRESH_SECONDS = 2


class Searchable(Ledger):
    """A ledger of rows that have no owner, so Django's own search applies."""

    get_search_results = admin.ModelAdmin.get_search_results


@admin.register(Collection)
class CollectionAdmin(admin.ModelAdmin):
    list_display = ["name", "records", "description", "updated_at", "update"]
    list_filter = ["updated_at"]
    search_fields = ["name", "description"]

    @admin.display(ordering="size")
    def records(self, catalog: Collection) -> str:
        url = reverse("admin:searchgraph_record_changelist", query={"collection__id__exact": catalog.pk})
        return format_html('<a href="{}">{}</a>', url, catalog.size)

    def update(self, catalog: Collection) -> str:
        url = reverse("admin:searchgraph_import_add", query={"collection": catalog.name})
        return format_html('<a href="{}">Import a file</a>', url)

    def add_view(self, request: HttpRequest, *args: Any, **kwargs: Any) -> HttpResponse:
        return redirect("admin:searchgraph_import_add")

    def save_model(self, request: HttpRequest, obj: Collection, form: Any, change: bool) -> None:
        # An import may have changed the other columns since the form was read.
        obj.save(update_fields=form.changed_data)

    def get_deleted_objects(self, objs: Any, request: HttpRequest) -> Any:
        """Django would load and list every record and vector."""
        counts = {"catalogs": len(objs), "records": sum(catalog.size for catalog in objs)}
        return [str(catalog) for catalog in objs], counts, set(), []


@admin.register(Record)
class RecordAdmin(Searchable):
    list_display = ["name", "key", "collection"]
    list_filter = ["collection"]
    search_fields = ["^name", "key__exact"]
    search_help_text = "The start of a name, or an id."


class ImportForm(forms.ModelForm):
    file = forms.FileField(help_text="CSV, JSON, JSON Lines or xlsx, with id, name and description columns.")

    class Meta:
        model = Import
        fields = ["file", "collection", "description", "replace", "encoding"]

    def clean_file(self) -> Any:
        file, most = self.cleaned_data["file"], options().MAX_CATALOG_MEGABYTES
        if file.size > most * 2**20:
            raise forms.ValidationError(f"A catalog file may have {most} MB at most.")
        self.instance.file_name, self.instance.content = file.name, file.read()
        return file


@admin.register(Import)
class ImportAdmin(Searchable):
    form = ImportForm
    list_display = ["file_name", "collection", "status", "progress", "outcome", "created_at"]
    list_filter = ["status", "created_at"]
    search_fields = ["collection", "file_name"]
    search_help_text = "A catalog's name or a file's."

    has_add_permission = admin.ModelAdmin.has_add_permission

    def get_queryset(self, request: HttpRequest) -> QuerySet[Import]:
        return super().get_queryset(request).defer("content")

    def get_fields(self, request: HttpRequest, obj: Any = None) -> Any:
        return [*self.list_display, "replace", "attempts"] if obj else ImportForm.Meta.fields

    def save_model(self, request: HttpRequest, obj: Import, form: Any, change: bool) -> None:
        obj.save()
        workers.enqueue(tasks.import_uploads)

    def changelist_view(self, request: HttpRequest, extra_context: Any = None) -> HttpResponse:
        response = super().changelist_view(request, extra_context)
        if uploads.unfinished.exists():
            response["Refresh"] = REFRESH_SECONDS
        return response

    def progress(self, job: Import) -> str:
        return (
            format_html('<progress max="{1}" value="{0}"></progress> {0} of {1} texts', job.done, job.total)
            if job.total
            else ""
        )


class SlowFilter(admin.SimpleListFilter):
    title = parameter_name = "duration"

    def lookups(self, request: HttpRequest, model_admin: Any) -> list[tuple[str, str]]:
        return [(limit, f"Over {limit} ms") for limit in ("100", "500", "5000")]

    def queryset(self, request: HttpRequest, queryset: Any) -> QuerySet[Run]:
        return (
            queryset.filter(milliseconds__gt=int(limit))
            if (limit := self.value() or "").isdecimal()
            else queryset
        )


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
