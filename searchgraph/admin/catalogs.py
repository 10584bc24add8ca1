from typing import Any

from django import forms
from django.contrib import admin
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.urls import reverse
from django.utils.html import format_html

from samepage_core.admin import DeclaredFilters, Searchable

from ..models import Collection, Record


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
