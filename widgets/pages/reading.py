"""From a Django form, or the names of a plain form's controls, to the fields of a `WebForm`."""

from collections.abc import Iterable

from django import forms
from django.template import TemplateSyntaxError
from django.utils.html import strip_tags

from samepage_core.redaction import redact_text
from samepage_core.schemas import scrubbed

from .masking import is_secret, safe_errors, selected_labels
from .widgets import MAX_VALUE_CHARS, Control, Value, labelled

MAX_LINE_CHARS = 300
MAX_MESSAGES = 30


def line(text: object) -> str:
    whole = scrubbed(str(text))
    return whole if len(whole) <= MAX_LINE_CHARS else redact_text(whole)[: MAX_LINE_CHARS - 1] + "…"


def messages(errors: Iterable[object]) -> list[str]:
    listed = list(errors)
    lines = [line(error) for error in listed[:MAX_MESSAGES]]
    if len(listed) > MAX_MESSAGES:
        lines.append(f"And {len(listed) - MAX_MESSAGES} more errors.")
    return lines


def _label(field: forms.BoundField) -> str:
    return "A hidden field" if field.is_hidden else line(strip_tags(str(field.label or field.name)))


def _shown(field: forms.BoundField) -> Value:
    """As the user reads it: a choice by its label."""
    widget, value = field.field.widget, field.value()
    if isinstance(widget, forms.CheckboxInput):
        return bool(value)
    if isinstance(widget, forms.widgets.ChoiceWidget):
        value = ", ".join(selected_labels(field))
    return scrubbed("" if value is None else str(value))[:MAX_VALUE_CHARS]


def django_form(form: forms.BaseForm, names: list[str], errors: list[str]) -> dict[str, object]:
    if unknown := set(names) - form.fields.keys() - getattr(form, "base_fields", {}).keys():
        raise TemplateSyntaxError(f"{type(form).__name__} has no field {unknown.pop()!r} to share.")
    chosen = {field.name for field in form if field.name in names and not is_secret(field)}
    found = {name: messages(texts) for name, texts in safe_errors(form, chosen).items()}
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
    controls = [Control(errors=errors), *(Control(name=name, chosen=True) for name in names)]
    return {"controls": controls, "errors": errors}
