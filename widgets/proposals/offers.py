"""An action that a widget has opened to personas, and the one way from a persona's arguments to its own."""

import inspect
import re
from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

from bs4 import BeautifulSoup
from django.db.models import Model
from django.utils.text import Truncator

from samepage_core.errors import Conflict, NotFound
from samepage_core.redaction import redact, redact_text
from uistate.models import WidgetState
from uistate.wording import words

from ..actions import Action
from ..engine import offscreen
from ..engine.rendering import Rendering
from . import arguments, subjects
from .arguments import ADDING, AMOUNTS, ANY_TEXT, LOOKING, TEXTS, Controls, Values, could_be_a_key, verb_of
from .pointers import Pointer, Target
from .rows import CODES, KEYS, Cell, Row, State, last_word, rows_in

Schema = dict[str, Any]
Args = dict[str, object]

ROW = {"type": "string", "description": "The name or number of a row on the screen, as the user sees it."}
ROWS = {"type": "array", "items": ROW}
SUMMARY_CHARS = 200

_NUMBER = re.compile(r"\b\d+\b")


def _in_words(value: object) -> str:
    if isinstance(value, bool):
        return "yes" if value else "no"
    if isinstance(value, list):
        return ", ".join(map(_in_words, value)) or "none"
    if isinstance(value, dict):
        return f"({', '.join(f'{words(name)} {_in_words(item)}' for name, item in value.items())})"
    if isinstance(value, Target):
        return " in ".join(map(_in_words, [value.name, *value.parents]))
    return f"“{value}”" if isinstance(value, str) else str(value).lower()


def _type_of(schema: Schema, *, of_items: bool = False) -> str:
    schema = schema.get("anyOf", [schema])[0]
    if of_items:
        return _type_of(schema.get("items", {}))
    return "choice" if schema.keys() & {"enum", "const", "$ref"} else schema.get("type", "string")


def _each(given: object) -> list[object]:
    return given if isinstance(given, list) else [given]


def _holds_records(value: object) -> bool:
    if isinstance(value, list):
        return not all(isinstance(item, Cell) for item in value)
    return isinstance(value, Iterable) and not isinstance(value, str)


@dataclass(frozen=True)
class Offer:
    instance: str
    widget_type: str
    label: str
    name: str
    action: Action
    # The widget's shared state.
    state: State
    # None for a tool that no widget stands behind.
    stored: WidgetState | None = field(default=None, kw_only=True)

    @property
    def description(self) -> str:
        return inspect.getdoc(self.action.method) or words(self.name).capitalize()

    @property
    def signature(self) -> Schema:
        return self.action.arguments.model_json_schema()

    @property
    def schema(self) -> Schema:
        """What a model is asked for. It names a row as the user does, and need not know the row's key."""
        schema = self.signature
        schema["properties"] |= {name: ROWS if name in self.key_lists else ROW for name in self.pointers}
        return schema

    @cached_property
    def key_lists(self) -> set[str]:
        """The arguments, such as `ids` and `task_ids`, that name several rows."""
        arrays = [
            name for name, schema in self.signature["properties"].items() if _type_of(schema) == "array"
        ]
        return {name for name in arrays if last_word(name).removesuffix("s") in KEYS}

    @cached_property
    def parameters(self) -> dict[str, str]:
        """The JSON type of each argument, or of the keys that it lists, or "choice"."""
        schemas = self.signature["properties"]
        return {name: _type_of(schemas[name], of_items=name in self.key_lists) for name in schemas}

    @cached_property
    def _rendering(self) -> Rendering | None:
        return offscreen.rendered(self.stored) if self.stored else None

    @cached_property
    def _unshared(self) -> dict[str, object]:
        """The private and loaded fields, which the page may show."""
        private = self.stored.private if self.stored else {}
        return private | (self._rendering.loaded if self._rendering else {})

    @cached_property
    def _controls(self) -> dict[str, Controls]:
        """For each argument that takes any text or any whole number, and so might name a row."""
        names = [name for name, kind in self.parameters.items() if kind in ("string", "integer")]
        page = BeautifulSoup(self._rendering.html if names and self._rendering else "", "html.parser")
        return {name: Controls(page, self.name, name) for name in names if last_word(name) not in AMOUNTS}

    def _lists(self, rows: list[Row]) -> list[list[Row]]:
        """The rows of each field that is a list. One that is not shared counts, with none."""
        shared = [name for name, value in self.state.items() if isinstance(value, list)]
        unshared = [name for name, v in self._unshared.items() if isinstance(v, list) or _holds_records(v)]
        return [[row for row in rows if row.table == (name,)] for name in shared + unshared]

    def _rows_for(self, controls: Controls) -> list[Row]:
        """A lone control that passes a key which the widget itself holds is about no row of a list."""
        rows, fields = rows_in(self.state), self.state | self._unshared
        own = [value for name, value in fields.items() if last_word(name) in KEYS]
        own += [value.pk for value in fields.values() if isinstance(value, Model)]
        if any(controls.passed == [str(key)] for key in own):
            return [row for row in rows if not row.parent and isinstance(self.state[row.table[0]], dict)]
        return rows

    def _values(self, name: str, controls: Controls) -> Values | None:
        """None for an argument that gets what the persona wrote."""
        if name in self.key_lists:
            name = name.removesuffix("s")
        rows, tail = self._rows_for(controls), last_word(name)
        if self.stored and not self._rendering:
            return {}
        if tail in KEYS:
            all_shared = not any(map(_holds_records, self._unshared.values()))
            return arguments.keys(name, rows, controls, self.label, all_shared=all_shared)
        if controls.typed:
            return None
        is_first, is_text = name == next(iter(self.parameters)), self.parameters[name] == "string"
        if tail not in CODES and (passed := arguments.passed_by(controls, self._lists(rows))):
            return passed
        if name == "index" and is_first:
            return {}
        if tail not in CODES and (not (is_first and is_text) or verb_of(self.name) in ANY_TEXT):
            return arguments.numbered(name, rows, controls, is_text=is_text)
        values = arguments.names(name, rows, controls)
        # An empty list may be where a name would be found.
        is_missing = tail in TEXTS and [] in self.state.values()
        return values if values or controls.passed or is_missing else None

    @cached_property
    def pointers(self) -> dict[str, Pointer]:
        """The arguments that name a row. This loads and renders the widget."""
        return {
            name: Pointer(values if controls.bear_out(values) else {})
            for name, controls in self._controls.items()
            if (values := self._values(name, controls)) is not None
        }

    def _starts_with_text(self, verbs: frozenset[str]) -> bool:
        required = self.signature.get("required", [])
        return verb_of(self.name) in verbs and bool(required) and last_word(required[0]) in TEXTS

    @property
    def _acts_on_what_is_shown(self) -> bool:
        return not (self.pointers or self._starts_with_text(LOOKING | ADDING))

    def subject(self, ready: Args) -> str:
        """Empty for an action that opens or finds what it is told to, which means the same on any page."""
        if not self.pointers and self._starts_with_text(LOOKING):
            return ""
        if self.stored and not self._rendering:
            raise Conflict(subjects.UNKNOWN)
        rows = []
        for name, pointer in self.pointers.items():
            rows += [row for value in _each(ready.get(name)) for row in pointer.holding(value)]
        params = self.stored.params if self.stored else {}
        # A row that was left out, as in `cancel(id=None)`, may stand for the one on show.
        whole = not rows and not self._starts_with_text(ADDING)
        return subjects.digest(params, self.state, rows, whole=whole, unshared=self._unshared)

    def again(self, ready: Args, subject: str, description: str) -> Args | None:
        """A card's arguments for now, since its row may have moved. None if its subject has changed."""
        readings = [ready]
        for name in self.pointers.keys() - self.key_lists:
            named = [value for row, value in self.pointers[name].values.items() if row.name in description]
            readings += [ready | {name: self._typed(name, value)} for value in named]
        return next((args for args in readings if self.subject(args) == subject), None)

    def aim(self, args: Args, question: str = "") -> Args:
        """With a `Target` for each row that is named. Refused unless each is exactly one row on screen."""
        aimed = dict(args)
        for name, pointer in self.pointers.items():
            if (given := args.get(name)) is None:
                continue
            if name in self.key_lists:
                aimed[name] = [pointer.find(item, question) for item in _each(given)]
            else:
                aimed[name] = pointer.find(given, question)
        if self._acts_on_what_is_shown:
            shown = " ".join(subjects.names_in(self.state))
            asked = set(_NUMBER.findall(question)) - set(_NUMBER.findall(str(args)))
            if asked and (numbers := set(_NUMBER.findall(shown))) and not asked & numbers:
                raise Conflict(f"This would act on {shown}, which was not named, so nothing was proposed.")
        return aimed

    def _typed(self, name: str, value: Cell) -> Cell:
        return str(value) if self.parameters[name] == "string" else value

    def _argument(self, name: str, given: object) -> object:
        if isinstance(given, Target):
            return self._typed(name, given.value)
        if name in self.key_lists and name in self.pointers and isinstance(given, list):
            return [self._typed(name, target.value) for target in given]
        is_open = name in self._controls and not self._controls[name].typed and given is not None
        fields = [*self.state.values(), *self._unshared.values()]
        among_rows = not all(isinstance(value, Cell | None) for value in fields)
        if (is_open or isinstance(given, list | dict)) and could_be_a_key(name, given, among_rows=among_rows):
            raise NotFound(f"The {words(name)} may name a row that is not known, so nothing was proposed.")
        return given

    def arguments(self, aimed: Args) -> Args:
        return {name: self._argument(name, given) for name, given in aimed.items()}

    def checked(self, aimed: Args) -> Args:
        """What to run the action with."""
        ready: Args = redact(self.arguments(aimed))
        self.action.validate(ready)
        return ready

    def record(self, aimed: Args, ready: Args) -> dict[str, object]:
        """What its proposal stores."""
        return {"description": redact_text(self.in_words(aimed)), "args": ready}

    def in_words(self, aimed: Args) -> str:
        """Whole, and made from what would run, so that a persona cannot mislabel it."""
        parts = []
        for name, value in aimed.items():
            role = (
                re.sub(r"\b(?:ids?|pks?|index)$", "", words(name)) if name in self.pointers else words(name)
            )
            if [name] == list(self.pointers) or (len(self.parameters) == 1 and isinstance(value, str)):
                role = ""
            parts.append(f"{role.strip()} {_in_words(value)}".strip())
        if self.state and self._acts_on_what_is_shown:
            summary = Truncator(self.stored.summary if self.stored else "").chars(SUMMARY_CHARS)
            parts += subjects.names_in(self.state) or [f"showing “{summary}”"]
        lead = f"{words(self.name).capitalize()} in {self.label}"
        return f"{lead}: {'; '.join(parts)}" if parts else lead
