"""An action that a widget has opened to personas, and the one way from a persona's arguments to its own."""

import inspect
import re
from dataclasses import dataclass, field
from functools import cached_property

from samepage_core.errors import Conflict, NotFound
from samepage_core.redaction import redact
from uistate.models import WidgetState
from uistate.wording import words

from ..actions import Action
from ..engine import offscreen
from ..engine.rendering import Rendering
from . import subjects
from .arguments import ADDING, LOOKING, NOWHERE, TEXTS, Argument, Reading, Schema, could_be_a_key, verb_of
from .controls import Controls
from .pointers import CHANGED, Pointer, Target
from .rows import Cells, State

Args = dict[str, object]
# By argument, the identity of each row that it names.
Identities = dict[str, list[Cells]]

ROW = "The name or number of a row on the screen, as the user sees it."

_NUMBER = re.compile(r"\b\d+\b")


def _in_words(value: object) -> str:
    if isinstance(value, Target):
        return f"“{value.name}”"
    if isinstance(value, bool):
        return "yes" if value else "no"
    if isinstance(value, list):
        return ", ".join(map(_in_words, value)) or "none"
    if isinstance(value, dict):
        return f"({', '.join(f'{words(name)} {_in_words(item)}' for name, item in value.items())})"
    if value is None:
        return "none"
    return f"“{value}”" if isinstance(value, str) else str(value)


def _listed(value: object) -> list[object]:
    return value if isinstance(value, list) else [value]


@dataclass(frozen=True)
class Offer:
    instance: str
    widget_type: str
    label: str
    name: str
    action: Action
    # The widget's shared state, and the parameters of its tag.
    state: State
    params: State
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
        for name in self.pointers:
            row = {"type": "string", "description": ROW}
            schema["properties"][name] = (
                {"type": "array", "items": row} if self.parameters[name].many else row
            )
        return schema

    @cached_property
    def parameters(self) -> dict[str, Argument]:
        described = enumerate(self.signature["properties"].items())
        return {name: Argument.of(name, schema, first=place == 0) for place, (name, schema) in described}

    @cached_property
    def _rendering(self) -> Rendering | None:
        return offscreen.rendered(self.stored) if self.stored else None

    @cached_property
    def _controls(self) -> Controls:
        return Controls(self._rendering.html if self._rendering else "", self.name)

    @cached_property
    def _has_rows(self) -> bool:
        """Private and loaded fields count, since the page may show them."""
        fields = vars(self._rendering.revive()) if self._rendering else self.state
        return not all(isinstance(value, str | int | float | None) for value in fields.values())

    @cached_property
    def pointers(self) -> dict[str, Pointer]:
        """The arguments that name a row. This loads and renders the widget."""
        if not (arguments := {name: own for name, own in self.parameters.items() if own.is_open}):
            return {}
        if self.stored and not self._rendering:
            return dict.fromkeys(arguments, NOWHERE)
        about, label = f"{self.name} {self.description}", f"{self.label} {self.widget_type}"
        reading = Reading(self.name, about, label, self.state, self._controls)
        return {name: pointer for name, own in arguments.items() if (pointer := reading.pointer(name, own))}

    def _starts_with_text(self, verbs: set[str]) -> bool:
        required = self.signature.get("required", [])
        return verb_of(self.name) in verbs and bool(required) and self.parameters[required[0]].tail in TEXTS

    @property
    def _acts_on_what_is_shown(self) -> bool:
        return not (self.pointers or self._starts_with_text(LOOKING | ADDING))

    @property
    def subject(self) -> str:
        """Empty for an action that opens or finds what it is told to, which means the same on any page."""
        if not self.pointers and self._starts_with_text(LOOKING):
            return ""
        fields = self.state | (self.stored.private if self.stored else {})
        return subjects.digest(self.params, fields, whole=self._acts_on_what_is_shown)

    def _check_free(self, name: str, given: object) -> None:
        argument = self.parameters.get(name)
        nested = any(isinstance(item, dict) for item in _listed(given))
        if given is None:
            return
        if not nested and not (argument and argument.is_open and name not in self._controls.typed):
            return
        if could_be_a_key(name, given, among_rows=self._has_rows):
            raise NotFound(
                f"The {words(name)} may name a row that cannot be checked, so nothing was proposed."
            )

    def _check_shown(self, args: Args, question: str) -> None:
        shown = " ".join(subjects.names_in(self.state))
        asked = set(_NUMBER.findall(question)) - set(_NUMBER.findall(str(args)))
        if asked and (numbers := set(_NUMBER.findall(shown))) and not asked & numbers:
            raise Conflict(
                f"This would act on {shown}, which is not what was named, so nothing was proposed."
            )

    def aim(self, args: Args, question: str = "") -> Args:
        """With a `Target` for each row that is named. Refused unless each is exactly one row on screen."""
        aimed = dict(args)
        for name, given in args.items():
            if name in self.pointers and given is not None:
                many, find = self.parameters[name].many, self.pointers[name].find
                items = _listed(given) if many else [given]
                targets = [item if isinstance(item, Target) else find(item, question) for item in items]
                aimed[name] = targets if many else targets[0]
        if self._acts_on_what_is_shown:
            self._check_shown(args, question)
        return aimed

    def identities(self, aimed: Args) -> Identities:
        named = {name: _listed(aimed[name]) for name in self.pointers if aimed.get(name) is not None}
        return {
            name: [row.identity for row in rows if isinstance(row, Target)] for name, rows in named.items()
        }

    def arguments(self, args: Args, identities: Identities) -> Args:
        """What to run the action with, as the rows stand now."""
        if identities.keys() != {name for name in self.pointers if args.get(name) is not None}:
            raise Conflict(CHANGED)
        ready = dict(args)
        for name, given in args.items():
            if name not in identities:
                self._check_free(name, given)
                continue
            argument = self.parameters[name]
            values = [self.pointers[name].value_of(identity) for identity in identities[name]]
            if argument.schema.get("type") == "string":
                values = [str(value) for value in values]
            ready[name] = values if argument.many else values[0]
        return ready

    def checked(self, aimed: Args) -> Args:
        ready: Args = redact(self.arguments(aimed, self.identities(aimed)))
        self.action.validate(ready)
        return ready

    def in_words(self, aimed: Args) -> str:
        """Whole, and made from what would run, so that a persona cannot mislabel it."""
        parts = []
        for name, value in aimed.items():
            sole_row = [name] == list(self.pointers)
            sole_text = len(self.parameters) == 1 and isinstance(value, str)
            role = " ".join(word for word in words(name).split() if word not in ("id", "ids", "pk", "index"))
            if sole_row or sole_text:
                parts.append(_in_words(value))
            else:
                parts.append(f"{role if name in self.pointers else words(name)} {_in_words(value)}".strip())
        if self._acts_on_what_is_shown:
            parts += subjects.in_words(self.state, self.stored.summary if self.stored else "")
        lead = f"{words(self.name).capitalize()} in {self.label}"
        return f"{lead}: {'; '.join(parts)}" if parts else lead
