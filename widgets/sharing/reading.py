"""From a Django form, or the names of a plain form's controls, to the fields of a `WebForm`."""

from collections.abc import Mapping
from typing import Any

from django import forms
from django.db.models import QuerySet
from django.template import TemplateSyntaxError
from django.utils.html import strip_tags

from .masking import is_secret, safe_errors
from .widgets import MAX_VALUE_CHARS, Control, Value, labelled


def _label(field: forms.BoundField) -> str:
    return "A hidden field" if field.is_hidden else strip_tags(str(field.label or field.name))


def _shown(field: forms.BoundField) -> Value:
    """As the user reads it: a choice by its label."""
    widget, value = field.field.widget, field.value()
    if isinstance(widget, forms.CheckboxInput):
        return bool(value)
    if isinstance(widget, forms.widgets.ChoiceWidget):
        options = [option.data for option in field.subwidgets]
        value = ", ".join(
            str(option["label"]) for option in options if option["selected"] and option["value"] != ""
        )
    return ("" if value is None else str(value))[:MAX_VALUE_CHARS]


def django_form(form: forms.BaseForm, names: list[str], errors: list[str]) -> dict[str, Any]:
    if unknown := set(names) - form.fields.keys() - getattr(form, "base_fields", {}).keys():
        raise TemplateSyntaxError(f"{type(form).__name__} has no field {unknown.pop()!r} to share.")
    chosen = {field.name for field in form if field.name in names and not is_secret(field)}
    found = safe_errors(form, chosen)
    controls = [Control(errors=errors + found.get("", []))] + [
        Control(
            name=field.html_name,
            label=_label(field),
            chosen=field.name in chosen,
            errors=found.get(field.name, []),
        )
        for field in form
    ]
    return {
        "controls": controls,
        "entered": {_label(field): _shown(field) for field in form if field.name in chosen},
        "errors": [error for control in controls for error in labelled(control.label, control.errors)],
    }


def plain_form(names: list[str], errors: list[str]) -> dict[str, Any]:
    """The browser supplies labels and values, and withholds those of password and hidden controls."""
    controls = [Control(errors=errors), *(Control(name=name, chosen=True) for name in names)]
    return {"controls": controls, "errors": errors}


def plain(value: Any) -> Any:
    """As JSON data. An object is shared as the text that a template would show, never as its fields."""
    if isinstance(value, Mapping):
        return {str(key): plain(item) for key, item in value.items()}
    if isinstance(value, list | tuple | set | QuerySet):
        return [plain(item) for item in value]
    return value if value is None or isinstance(value, int | float) else str(value)
