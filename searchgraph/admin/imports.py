from typing import Any

from django import forms
from django.contrib import admin, messages
from django.db.models import QuerySet
from django.db.models.functions import Length
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.urls import reverse
from django.utils.html import format_html

from samepage_core.admin import Searchable
from samepage_core.messaging import workers

from ..catalog import uploads
from ..models import Import
from .forms import ImportForm, RereadForm

REFRESH_SECONDS = 2
# In the session: the imports whose outcome this operator has yet to be told.
AWAITED = "samepage_awaited_imports"


@admin.register(Import)
class ImportAdmin(Searchable):
    form = ImportForm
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
        if "earlier" in request.GET:
            kwargs["form"] = RereadForm
        return super().get_form(request, obj, change, **kwargs)

    def get_fields(self, request: HttpRequest, obj: Import | None = None) -> Any:
        if obj:
            return [*self.list_display, "replace", "attempts"]
        return RereadForm.Meta.fields if "earlier" in request.GET else ImportForm.Meta.fields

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
        for job in self.get_queryset(request).filter(pk__in=awaited):
            if job.status == Import.Status.FAILED:
                level, verdict = messages.ERROR, "failed"
            elif job.status == Import.Status.DONE:
                level = messages.WARNING if self.letters(job) and not job.encoding else messages.SUCCESS
                verdict = "is done"
            else:
                continue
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
