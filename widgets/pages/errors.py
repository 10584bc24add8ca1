"""A form's error messages, rebuilt from the wording in its source code.

No search finds every way in which a message can quote a value. So a message only selects one of the strings
that the code spells out, and that string is shared with its blanks masked.
"""

import ast
import inspect
import re
import sys
from collections.abc import Collection, Iterator, Mapping
from functools import cache
from html import unescape
from traceback import walk_tb
from typing import NamedTuple

from django import forms
from django.core.exceptions import NON_FIELD_ERRORS, ValidationError
from django.utils.html import strip_tags
from django.utils.safestring import SafeData
from django.utils.translation import get_language, gettext, ngettext

from samepage_core.redaction import MASK

UNKNOWN = "This was not accepted. The reason is shown only on the page."
# Parameters of Django's own messages that describe the rule, and not what was entered.
LABELS = {"model_name", "field_label", "field_labels", "verbose_name"}
# These may have been worked out from what was entered, so they count only if the form's class declares them.
LIMITS = {"limit_value", "min_length", "max"}
BLANK = re.compile(r"%(?:\((\w+)\))?[.\d]*[sdrf]|\{[^{}]*\}")
# With fewer letters around its blanks, a string could fit a message by what was typed.
FEWEST_LETTERS = 6
# Between them, these take every plural form of nearly every language.
COUNTS = (0, 1, 2, 3, 11, 100)
# Its messages about uniqueness are not raised, so no traceback leads there.
MODEL_FIELDS = "django.db.models.fields"


class Wording(NamedTuple):
    """A string as the fixed pieces around its blanks, and each blank's name if it has one."""

    pieces: tuple[str, ...]
    blanks: tuple[str | None, ...]

    @property
    def letters(self) -> int:
        return sum(map(str.isalpha, "".join(self.pieces)))

    def fits(self, text: str) -> bool:
        if not self.blanks:
            return text == self.pieces[0]
        first, *middle, last = self.pieces
        if not (text.startswith(first) and text[len(first) :].endswith(last)):
            return False
        rest = text[len(first) : len(text) - len(last)]
        for piece in middle:
            if piece not in rest:
                return False
            rest = rest[rest.index(piece) + len(piece) :]
        return self.letters >= FEWEST_LETTERS

    def filled(self, public: Mapping[str, object]) -> str:
        values = [str(public.get(name or "", MASK)) for name in self.blanks]
        return "".join(piece + value for piece, value in zip(self.pieces, [*values, ""], strict=True))


def _strings(module: str) -> Iterator[str]:
    try:
        tree = ast.parse(inspect.getsource(sys.modules[module]))
    except (KeyError, OSError, TypeError, SyntaxError):
        return
    for node in ast.walk(tree):
        if isinstance(node, ast.JoinedStr):
            yield "".join(str(part.value) if isinstance(part, ast.Constant) else "{}" for part in node.values)
        elif isinstance(node, ast.Constant) and isinstance(node.value, str) and node.value:
            yield node.value


@cache
def _wordings(module: str, language: str | None) -> set[Wording]:
    """`language` is the active one."""
    found = set()
    for string in set(_strings(module)):
        for text in {string, gettext(string), *(ngettext(string, string, count) for count in COUNTS)}:
            parts = BLANK.split(text)
            found.add(Wording(tuple(piece.replace("%%", "%") for piece in parts[::2]), tuple(parts[1::2])))
    return found


def _modules(form: forms.BaseForm, error: ValidationError, view: str) -> set[str]:
    """Where the error may have been worded."""
    owners = [form, getattr(form, "instance", None), *form.fields.values()]
    declared = {parent.__module__ for owner in owners for parent in type(owner).__mro__}
    raised = {frame.f_globals.get("__name__", "") for frame, _ in walk_tb(error.__traceback__)}
    return declared | raised | {view, MODEL_FIELDS}


def _declared_limits(form: forms.BaseForm, name: str, code: str) -> list[object]:
    """What the form's class sets for this field and this kind of error."""
    field = getattr(type(form), "base_fields", {}).get(name)
    checks = [check for check in getattr(field, "validators", ()) if getattr(check, "code", None) == code]
    attribute = "decimal_places" if code == "max_decimal_places" else code
    limits = [getattr(field, attribute, None), *(getattr(check, "limit_value", None) for check in checks)]
    return [limit for limit in limits if limit is not None]


def _rebuilt(error: ValidationError, modules: set[str], shared_value: object, limits: list[object]) -> str:
    text, language = error.messages[0], get_language()
    fitting = [wording for module in modules for wording in _wordings(module, language) if wording.fits(text)]
    if not fitting:
        return UNKNOWN
    params = error.params if isinstance(error.params, dict) else {}
    public = {
        name: value
        for name, value in params.items()
        if name in LABELS
        or (name in LIMITS and value in limits)
        or (shared_value and str(value) == str(shared_value))
    }
    closest = max(fitting, key=lambda wording: (wording.letters, -len(wording.blanks), str(wording)))
    return closest.filled(public)


def safe_errors(form: forms.BaseForm, chosen: Collection[str], view: str) -> dict[str, list[str]]:
    """By field name. The form's own errors are under the empty name. `view` names the view's module."""

    def message(name: str, error: ValidationError) -> str:
        text = error.messages[0]
        # Even a chosen field's error may quote another field.
        if form.fields.keys() - set(chosen):
            shared_value = form[name].data if name in chosen else None
            limits = _declared_limits(form, name, str(error.code))
            text = _rebuilt(error, _modules(form, error, view), shared_value, limits)
        return unescape(strip_tags(text)) if isinstance(error.message, SafeData) else text

    return {
        "" if name == NON_FIELD_ERRORS else name: [message(name, error) for error in found]
        for name, found in form.errors.as_data().items()
    }
