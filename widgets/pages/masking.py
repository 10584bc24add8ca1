"""A form's error messages, without what they quote from fields that were not chosen."""

import re
from collections.abc import Collection, Iterator
from datetime import date, datetime, time
from decimal import Decimal
from html import unescape

from django import forms
from django.core.exceptions import NON_FIELD_ERRORS, ValidationError
from django.db.models import QuerySet
from django.utils import dateformat
from django.utils.functional import Promise
from django.utils.html import strip_tags
from django.utils.safestring import SafeData

from samepage_core.english.text import FUNCTION_WORDS
from samepage_core.redaction import MASK, is_secret_name

# Parameters of Django's own messages that describe the rule, and not what was entered.
RULES = {"limit_value", "min_length", "max", "model_name", "field_label", "field_labels", "verbose_name"}
WORD = re.compile(r"[^\W_]+")
SHORTEST_WORD = 3
CENTS = re.compile(r"\.\d\d?$")
THOUSANDS = re.compile(r",\d{3}(?!\d)")


def is_secret(field: forms.BoundField) -> bool:
    widget = field.field.widget
    parts = [widget, *getattr(widget, "widgets", [])]
    typed_blind = any(getattr(part, "input_type", "") == "password" for part in parts)
    return typed_blind or field.is_hidden or is_secret_name(field.name)


def _spellings(value: object) -> Iterator[str]:
    if isinstance(value, list | tuple | set | QuerySet):
        for item in value:
            yield from _spellings(item)
    elif value is not None and not isinstance(value, bool) and (text := str(value).strip()):
        yield text


def _rewordings(value: object) -> Iterator[str]:
    """The parts from which a message may spell a date, a time or an amount in a way of its own."""
    if isinstance(value, date):
        yield from dateformat.format(value, "j jS d n m y Y F E M N l D").split()
        yield from value.strftime("%B %b %A %a").split()
    if isinstance(value, datetime | time):
        yield from dateformat.time_format(value, "g h G H i gA").split()
    if isinstance(value, int | float | Decimal) and not isinstance(value, bool):
        for places in range(3):
            yield from (f"{value:.{places}f}", f"{value:,.{places}f}")


def _cleaned(field: forms.BoundField) -> object:
    """A field that its own `clean_` method refused is missing from `cleaned_data`."""
    if field.name in (cleaned := getattr(field.form, "cleaned_data", {})):
        return cleaned[field.name]
    try:
        return field.field.to_python(field.data)
    except ValidationError:
        return None


def selected_labels(field: forms.BoundField) -> list[str]:
    if not isinstance(field.field.widget, forms.widgets.ChoiceWidget):
        return []
    options = [option.data for option in field.subwidgets]
    return [str(option["label"]) for option in options if option["selected"] and option["value"] != ""]


def _values(field: forms.BoundField) -> set[str]:
    cleaned = _cleaned(field)
    spelt = _spellings([field.data, field.initial, cleaned, selected_labels(field)])
    return {text.lower() for text in (*spelt, *_rewordings(cleaned), *_rewordings(field.initial))}


def _without(text: str, values: Collection[str]) -> str:
    for value in sorted(values, key=len, reverse=True):
        if value in text.lower():
            text = re.sub(rf"(?<![^\W_]){re.escape(value)}(?![^\W_])", "\0", text, flags=re.IGNORECASE)
    return text


def _without_parts(text: str, values: Collection[str]) -> str:
    """A message may quote a part of a value: an address's domain, or a card's last digits."""
    # Any message may share function words with a long text, and they give nothing away.
    words = {word for value in values for word in WORD.findall(value)} - FUNCTION_WORDS
    numbers = ["".join(filter(str.isdigit, value)) for value in values]
    without_cents = ["".join(filter(str.isdigit, CENTS.sub("", value))) for value in values]

    def mask(match: re.Match[str]) -> str:
        word = match[0].lower()
        # The 60 of 60,000 is not the cents of 41,249.60, and masking it would hint at them.
        leads_thousands = word.isdigit() and THOUSANDS.match(text, match.end())
        if leads_thousands and not any(word in number for number in without_cents):
            return match[0]
        if word.isdigit():
            return "\0" if word in words or (len(word) > 1 and any(word in n for n in numbers)) else match[0]
        return "\0" if len(word) >= SHORTEST_WORD and word in words else match[0]

    return WORD.sub(mask, text)


def _is_stock(error: ValidationError) -> bool:
    """Such a message quotes through its parameters alone, and masking its words would hint at a value."""
    code = error.code or ""
    return code.startswith("password_") or (bool(code) and isinstance(error.message, Promise))


def _message(error: ValidationError, chosen: bool, private: set[str]) -> str:
    text = error.messages[0]
    if isinstance(error.message, SafeData):
        text = unescape(strip_tags(text))
    params = error.params.items() if isinstance(error.params, dict) else [("", error.params)]
    quoted = {part.lower() for key, value in params if key not in RULES for part in _spellings(value)}
    if not chosen:
        text = _without(text, quoted)
    if (chosen and quoted) or not _is_stock(error):
        text = _without_parts(_without(text, private), private)
    return re.sub(r"\0(?:\W{0,2}\0)*", MASK, text)


def safe_errors(form: forms.BaseForm, chosen: Collection[str]) -> dict[str, list[str]]:
    """By field name. The form's own errors are under the empty name."""
    if not (errors := form.errors.as_data()):
        return {}
    private = {value for field in form if field.name not in chosen for value in _values(field)}
    return {
        "" if name == NON_FIELD_ERRORS else name: [
            _message(error, name in chosen, private) for error in found
        ]
        for name, found in errors.items()
    }
