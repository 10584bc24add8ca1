"""From a Django form, or the names of a plain form's controls, to the fields of a `WebForm`."""

import re
from collections.abc import Iterable

from django import forms
from django.template import TemplateSyntaxError
from django.utils.html import strip_tags

from samepage_core.redaction import is_secret_name, redact_text
from samepage_core.schemas import scrubbed

from .errors import safe_errors
from .widgets import MAX_VALUE_CHARS, Control, Value, labelled

MAX_LINE_CHARS = 300
MAX_MESSAGES = 30
# forms.js has the same list, for controls that only the browser sees.
SECRET_AUTOCOMPLETE = re.compile("password|one-time-code|cc-number|cc-csc", re.IGNORECASE)


def line(text: object) -> str:
    whole = scrubbed(str(text))
    return whole if len(whole) <= MAX_LINE_CHARS else redact_text(whole)[: MAX_LINE_CHARS - 1] + "…"


def messages(errors: Iterable[object]) -> list[str]:
    listed = list(errors)
    lines = [line(error) for error in listed[:MAX_MESSAGES]]
    if len(listed) > MAX_MESSAGES:
        lines.append(f"And {len(listed) - MAX_MESSAGES} more errors.")
    return lines


def _has_secret_name(name: str) -> bool:
    """With or without a prefix, as in `billing-cvv` and `card[cvv]`."""
    return is_secret_name(name) or is_secret_name(re.split(r"[-.\[]", name)[-1])


def _is_secret(field: forms.BoundField) -> bool:
    widget = field.field.widget
    typed_blind = any(
        getattr(part, "input_type", "") == "password"
        or SECRET_AUTOCOMPLETE.search(str(part.attrs.get("autocomplete", "")))
        for part in [widget, *getattr(widget, "widgets", [])]
    )
    return typed_blind or field.is_hidden or _has_secret_name(field.html_name)


def _label(field: forms.BoundField) -> str:
    return "A hidden field" if field.is_hidden else line(strip_tags(str(field.label or field.name)))


def _shown(field: forms.BoundField) -> Value:
    """As the user reads it: a choice by its label."""
    widget, value = field.field.widget, field.value()
    if isinstance(widget, forms.CheckboxInput):
        return bool(value)
    if isinstance(widget, forms.widgets.ChoiceWidget):
        options = [option.data for option in field.subwidgets]
        value = ", ".join(str(one["label"]) for one in options if one["selected"] and one["value"] != "")
    return scrubbed("" if value is None else str(value))[:MAX_VALUE_CHARS]


def django_form(form: forms.BaseForm, names: list[str], errors: list[str], view: str) -> dict[str, object]:
    if unknown := set(names) - form.fields.keys() - getattr(form, "base_fields", {}).keys():
        raise TemplateSyntaxError(f"{type(form).__name__} has no field {unknown.pop()!r} to share.")
    chosen = {field.name for field in form if field.name in names and not _is_secret(field)}
    found = {name: messages(texts) for name, texts in safe_errors(form, chosen, view).items()}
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


def plain_form(names: list[str], errors: list[str]) -> dict[str, object]:
    """The browser supplies labels and values, and withholds those of password and hidden controls."""
    controls = [
        Control(errors=errors),
        *(Control(name=name, chosen=not _has_secret_name(name)) for name in names),
    ]
    return {"controls": controls, "errors": errors}
