"""Admin lists that stay quick at a million rows."""

import re
from functools import cached_property
from typing import Any

from django.contrib import admin
from django.contrib.admin.utils import get_fields_from_path
from django.contrib.admin.views.main import ORDER_VAR, ChangeList
from django.contrib.auth import get_user_model
from django.core.paginator import Paginator
from django.db.models import IntegerField, Model, Q, QuerySet
from django.db.models.expressions import Combinable
from django.http import HttpRequest, HttpResponse
from django.template.response import TemplateResponse

from .redaction import redact_text

COUNTED = 10_000
MATCHED_USERS = 50
KEY_DIGITS = 17
# What Django's own list filters put after a field's name.
FILTER_LOOKUPS = ("", "__exact", "__isnull", "__isempty", "__gte", "__lt")
_TEXT_OR_ATTRIBUTE = re.compile(r'[^<>"]{8,}')


def without_secrets(response: HttpResponse) -> HttpResponse:
    """Titles and names are stored as they were typed, and someone may have pasted a key into one."""

    def redact(page: HttpResponse) -> None:
        page.content = _TEXT_OR_ATTRIBUTE.sub(lambda found: redact_text(found[0]), page.text)

    if isinstance(response, TemplateResponse):
        response.add_post_render_callback(redact)
    return response


class CappedPaginator(Paginator):
    """Counting is what makes a long list slow. Past the cap, search and filters narrow it."""

    @cached_property
    def count(self) -> int:
        return self.object_list.order_by()[:COUNTED].count()  # type: ignore[attr-defined]


class _ChangeList(ChangeList):
    def get_ordering(self, request: HttpRequest, queryset: QuerySet) -> list[str | Combinable]:
        # Django applies `sortable_by` to the links alone, and obeys any order in the address.
        if self.sortable_by == ():
            self.params.pop(ORDER_VAR, None)
        return super().get_ordering(request, queryset)


class DeclaredFilters(admin.ModelAdmin):
    """Django takes any field as a filter, so `?body__contains=` would spell out what the page hides."""

    def lookup_allowed(self, lookup: str, value: str, request: HttpRequest | None = None) -> bool:
        return any(lookup in self._lookups_of(declared) for declared in self.list_filter)

    def _lookups_of(self, declared: Any) -> list[str]:
        if isinstance(declared, type):
            return [getattr(declared, "parameter_name", "")]
        path = declared if isinstance(declared, str) else declared[0]
        lookups = list(FILTER_LOOKUPS)
        if target := getattr(get_fields_from_path(self.model, path)[-1], "target_field", None):
            lookups.append(f"__{target.name}__exact")
        return [path + lookup for lookup in lookups]

    def get_changelist(self, request: HttpRequest, **kwargs: object) -> type[ChangeList]:
        return _ChangeList


class Private(admin.ModelAdmin):
    """No persona reads these pages, even where the admin is under `PAGES`."""

    change_list_template = "samepage/admin/private_list.html"
    change_form_template = "samepage/admin/private_form.html"


class ReadOnly(DeclaredFilters):
    show_full_result_count = False

    def has_add_permission(self, request: HttpRequest) -> bool:
        return False

    def has_change_permission(self, request: HttpRequest, obj: Model | None = None) -> bool:
        return False


class Ledger(ReadOnly):
    """Rows that the product writes and an operator reads. A search finds a user's rows by name."""

    owner = "user"
    paginator = CappedPaginator
    show_facets = admin.ShowFacets.NEVER
    ordering = ["-pk"]
    sortable_by = ()
    search_fields = ["pk"]
    search_help_text = "The start of a user's name, or a row's number."

    def get_search_results(
        self, request: HttpRequest, queryset: QuerySet, search_term: str
    ) -> tuple[QuerySet, bool]:
        if not (term := search_term.strip()):
            return queryset, False
        users = get_user_model()
        named = users._default_manager.filter(**{f"{users.USERNAME_FIELD}__istartswith": term})
        found = Q(**{f"{self.owner}__in": list(named.values_list("pk", flat=True)[:MATCHED_USERS])})
        if term.isdecimal() and len(term) <= KEY_DIGITS and isinstance(self.opts.pk, IntegerField):
            found |= Q(pk=term)
        return queryset.filter(found), False

    def changelist_view(self, *args: Any, **kwargs: Any) -> HttpResponse:
        return without_secrets(super().changelist_view(*args, **kwargs))

    def change_view(self, *args: Any, **kwargs: Any) -> HttpResponse:
        return without_secrets(super().change_view(*args, **kwargs))

    def history_view(self, *args: Any, **kwargs: Any) -> HttpResponse:
        return without_secrets(super().history_view(*args, **kwargs))

    def has_delete_permission(self, request: HttpRequest, obj: Model | None = None) -> bool:
        # Only along with their owner: a row deleted from here would leave its vectors and sockets behind.
        page = getattr(request.resolver_match, "url_name", None) or ""
        return not page.startswith(self.opts.app_label) and super().has_delete_permission(request, obj)


class Searchable(Ledger):
    """A ledger of rows that have no owner, so Django's own search applies."""

    get_search_results = admin.ModelAdmin.get_search_results
