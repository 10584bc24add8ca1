"""The admin pages of catalogs, their imports, and searches."""

from typing import Any

from django import forms
from django.contrib import admin, messages
from django.core.files.uploadedfile import UploadedFile
from django.db.models import QuerySet
from django.db.models.functions import Length
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.urls import reverse
from django.utils.html import format_html, format_html_join

from samepage_core.admin import DeclaredFilters, Ledger, Searchable
from samepage_core.files import decoding
from samepage_core.messaging import workers

from .catalog import files, uploads
from .models import Alert, Collection, Import, Record, Run
from .options import options
from .widgets.display import NODES

SHOWN_SAMPLES = 16
REFRESH_SECONDS = 2
# In the session: the imports whose outcome this operator has yet to be told.
AWAITED = "samepage_awaited_imports"


@admin.register(Collection)
class CollectionAdmin(DeclaredFilters):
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

    def add_view(self, request: HttpRequest, *args: object, **kwargs: object) -> HttpResponse:
        return redirect("admin:searchgraph_import_add")

    def save_model(self, request: HttpRequest, obj: Collection, form: forms.ModelForm, change: bool) -> None:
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
        widgets = {
            "encoding": forms.Select(choices=[("", "Unicode or Western"), *decoding.ENCODINGS.items()])
        }
        help_texts = {
            "encoding": "For text that is not Unicode. It can also be chosen afterwards, from samples."
        }

    def clean_file(self) -> UploadedFile:
        file = self.cleaned_data["file"]
        most = options().MAX_CATALOG_MEGABYTES
        if file.size > most * 2**20:
            raise forms.ValidationError(f"A catalog file may have {most} MB at most.")
        self.instance.file_name, self.instance.content = file.name, file.read()
        return file


class RereadForm(forms.ModelForm):
    """An earlier import's file, in another encoding."""

    earlier = forms.ModelChoiceField(
        Import.objects.exclude(content=b""),
        widget=forms.HiddenInput,
        error_messages={"invalid_choice": "That file is no longer kept. Import it anew."},
    )

    class Meta:
        model = Import
        fields = ["earlier", "collection", "replace", "encoding"]

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        number = str(self["earlier"].value())
        earlier = Import.objects.filter(pk=number).first() if number.isdecimal() else None
        if earlier and (reading := files.reading(earlier.file_name, bytes(earlier.content))):
            self.initial.update(collection=earlier.collection, replace=earlier.replace)
            samples = [(choice.encoding, f"{choice.label}: {choice.sample}") for choice in reading.choices]
            listed = forms.Select({"size": SHOWN_SAMPLES})
            self.fields["encoding"] = forms.ChoiceField(choices=samples, widget=listed)

    def clean_earlier(self) -> Import:
        earlier = self.cleaned_data["earlier"]
        self.instance.file_name, self.instance.content = earlier.file_name, bytes(earlier.content)
        self.instance.description = earlier.description
        return earlier


@admin.register(Import)
class ImportAdmin(Searchable):
    list_display = ["file_name", "collection", "status", "progress", "outcome", "letters", "created_at"]
    list_filter = ["status", "created_at"]
    search_fields = ["collection", "file_name"]
    search_help_text = "A catalog's name or a file's."

    has_add_permission = admin.ModelAdmin.has_add_permission

    def get_queryset(self, request: HttpRequest) -> QuerySet[Import]:
        return super().get_queryset(request).defer("content").annotate(kept_bytes=Length("content"))

    def get_form(
        self, request: HttpRequest, obj: Import | None = None, change: bool = False, **kwargs: object
    ) -> type[forms.ModelForm]:
        form = RereadForm if "earlier" in request.GET else ImportForm
        return super().get_form(request, obj, change, form=form, **kwargs)

    def get_fields(self, request: HttpRequest, obj: Import | None = None) -> Any:
        return [*self.list_display, "replace", "attempts"] if obj else super().get_fields(request)

    def save_model(self, request: HttpRequest, obj: Import, form: forms.ModelForm, change: bool) -> None:
        obj.save()
        workers.enqueue(uploads.work_off)

    def response_add(
        self, request: HttpRequest, obj: Import, post_url_continue: str | None = None
    ) -> HttpResponse:
        """Django would report success now, before a worker has looked at the file."""
        request.session[AWAITED] = [*request.session.get(AWAITED, []), obj.pk]
        if "_addanother" in request.POST or not self.has_view_permission(request):
            self.message_user(request, f"{obj} is waiting for a worker.", messages.WARNING)
            return redirect("admin:searchgraph_import_add")
        return redirect("admin:searchgraph_import_changelist")

    def changelist_view(
        self, request: HttpRequest, extra_context: dict[str, object] | None = None
    ) -> HttpResponse:
        # Asked first, so that an import that ends meanwhile still gets its banner.
        busy = uploads.unfinished.exists()
        if AWAITED in request.session:
            self._announce(request, busy)
        response = super().changelist_view(request, extra_context)
        if busy:
            response["Refresh"] = REFRESH_SECONDS
        return response

    def _announce(self, request: HttpRequest, busy: bool) -> None:
        """While the page is `busy` refreshing itself, an outcome is shown again each time."""
        awaited = request.session.pop(AWAITED)
        for job in self.get_queryset(request).filter(pk__in=awaited).exclude(pk__in=uploads.unfinished):
            level, verdict = messages.SUCCESS, "is done"
            if job.status == Import.Status.FAILED:
                level, verdict = messages.ERROR, "failed"
            elif self.letters(job) and not job.encoding:
                level = messages.WARNING
            text = format_html("The import of {} {}: {} {}", job, verdict, job.outcome, self.letters(job))
            self.message_user(request, text, level)
        if busy:
            request.session[AWAITED] = awaited

    def letters(self, job: Any) -> str:
        if not job.kept_bytes or job.status not in (Import.Status.DONE, Import.Status.FAILED):
            return ""
        url = reverse("admin:searchgraph_import_add", query={"earlier": job.pk})
        return format_html('<a href="{}">Choose another encoding</a>', url)

    def progress(self, job: Import) -> str:
        if not job.total or job.status != Import.Status.RUNNING:
            return ""
        return format_html(
            '<progress max="{1}" value="{0}"></progress> {0} of {1} texts', job.done, job.total
        )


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

    columns = ("created_at", "user", "collection", "result_count", "milliseconds", "slowest", "degraded")
    list_display = columns
    list_filter = ["degraded", "waiting", SlowFilter, "created_at"]
    fields = [*columns, "stages", "refusal"]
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
