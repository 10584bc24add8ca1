"""The columns of an admin changelist, from the `list_display` that this user was given."""

from functools import partial
from html import unescape
from typing import Any

from django.contrib.admin import ModelAdmin
from django.contrib.admin.utils import display_for_field, display_for_value, label_for_field
from django.contrib.admin.views.main import ChangeList
from django.db.models import BooleanField, Model, QuerySet
from django.utils.html import strip_tags

from samepage_core.redaction import is_secret_name

from ...tables.cells import text_of
from .attributes import Label, Part, of_attribute, of_function, plain
from .printed import TEXTUAL, Printed, Stored, joined, labelled, quantity, stored


def _of_field(source: Stored, blank: str) -> Printed | None:
    show = partial(display_for_field, field=source.field, empty_value_display=blank)
    if source.field.choices:
        return labelled(source, lambda value: str(show(value)))
    return of_parts([source], blank, show)


def of_parts(parts: list[Part] | None, blank: str, show: Any = None) -> Printed | None:
    show = show or partial(display_for_value, empty_value_display=blank)
    match parts:
        case [Label() as label]:
            return labelled(label.source, label.of, keeps_others=not label.function)
        case [Stored() as source] if isinstance(source.field, BooleanField):
            return labelled(source, text_of)
        case [Stored() as source] if not isinstance(source.field, TEXTUAL):
            return quantity(source, show)
    return joined(plain(parts or []), blank)


def of_name(rows: QuerySet, name: str, blank: str = "") -> Printed | None:
    """A field, a path such as `customer__city`, or an attribute of the model, as the admin prints it."""
    names = ("__str__",) if name == "__str__" else tuple(name.split("__"))
    if (source := stored(rows, names)) and not source.field.is_relation:
        return _of_field(source, blank)
    return of_parts(of_attribute(rows, names), blank)


def _column(changelist: ChangeList, name: Any) -> Printed | None:
    rows, admin = changelist.queryset, changelist.model_admin
    heading, attribute = label_for_field(name, changelist.model, admin, return_attr=True)
    blank = getattr(attribute, "empty_value_display", admin.get_empty_value_display())
    blank = unescape(strip_tags(str(blank)))
    is_field = any(field.name == name for field in changelist.opts.fields)
    if callable(name):
        column = of_parts(of_function(rows, name), blank)
    elif not is_field and name != "__str__" and hasattr(admin, name):
        column = of_parts(of_function(rows, getattr(admin, name)), blank)
    else:
        column = of_name(rows, name, blank)
    heading = unescape(strip_tags(str(heading)))
    return column.headed(heading) if column and not is_secret_name(heading) else None


def _held(row: Model) -> list[object]:
    return [vars(row).get(field.attname) for field in row._meta.concrete_fields]


def is_as_fetched(changelist: ChangeList) -> bool:
    """False if the host's own code may have dropped rows from the page, or masked their fields."""
    shown = changelist.result_list
    if not isinstance(shown, QuerySet) or type(changelist).get_results is not ChangeList.get_results:
        return False
    if type(changelist.model_admin).changelist_view is ModelAdmin.changelist_view:
        return True
    return [*map(_held, shown)] == [*map(_held, shown.all())]


def columns_of(changelist: ChangeList) -> list[Printed]:
    return [column for name in changelist.list_display if (column := _column(changelist, name))]
