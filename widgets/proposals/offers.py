"""An action that a widget has opened to personas, and the one way from a persona's arguments to its own."""

import inspect
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from pydantic import JsonValue

from samepage_core.errors import Conflict, NotFound
from samepage_core.redaction import redact
from uistate.wording import words

from ..actions import Action
from ..base import registry
from . import resolving
from .bindings import bindings_of
from .pointers import LOOKING, Pointer, Reading, Schema, verb_of
from .resolving import Target
from .rows import Cells, State, is_key

Args = dict[str, Any]
# By argument, the identity of each row that it names.
Identities = dict[str, list[Cells]]

ROW = "The name or number of a row on the screen, as the user sees it."


def _holds_key(value: JsonValue) -> bool:
    if isinstance(value, dict):
        return any(is_key(words(name)) or _holds_key(item) for name, item in value.items())
    return isinstance(value, list) and any(map(_holds_key, value))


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


def _listed(value: object) -> list[Any]:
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
        for name, pointer in self.pointers.items():
            row = {"type": "string", "description": ROW}
            schema["properties"][name] = {"type": "array", "items": row} if pointer.many else row
        return schema

    @cached_property
    def pointers(self) -> dict[str, Pointer]:
        """The arguments that name a row."""
        signature, widget_class = self.signature, registry.get(self.widget_type)
        if not signature["properties"]:
            return {}
        bindings = bindings_of(widget_class.declared.template, self.name) if widget_class else {}
        label = f"{self.label} {self.widget_type}"
        return Reading(self.name, self.description, label, signature, self.state).pointers(bindings)

    @property
    def subject(self) -> str:
        """Empty for an action that only opens or finds something, which means the same on any page."""
        if verb_of(self.name) in LOOKING:
            return ""
        return resolving.subject_of(self.params, self.state, selection=not self.pointers)

    def aim(self, args: Args, question: str = "") -> Args:
        """With a `Target` for each row that is named. Refused unless each is exactly one row on screen."""
        aimed = dict(args)
        for name, given in args.items():
            if _holds_key(given):
                raise NotFound("A row inside another argument cannot be checked, so nothing was proposed.")
            if given is not None and (pointer := self.pointers.get(name)):
                targets = [
                    item if isinstance(item, Target) else resolving.find(pointer, item, question)
                    for item in (_listed(given) if pointer.many else [given])
                ]
                aimed[name] = targets if pointer.many else targets[0]
        return aimed

    def identities(self, aimed: Args) -> Identities:
        named = [name for name in self.pointers if aimed.get(name) is not None]
        return {name: [target.identity for target in _listed(aimed[name])] for name in named}

    def arguments(self, args: Args, identities: Identities) -> Args:
        """What to run the action with, as the rows stand now."""
        if identities.keys() != {name for name in self.pointers if args.get(name) is not None}:
            raise Conflict(resolving.CHANGED)
        ready = dict(args)
        for name, rows in identities.items():
            pointer = self.pointers[name]
            values = [pointer.typed(resolving.value_of(pointer, identity)) for identity in rows]
            ready[name] = values if pointer.many else values[0]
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
            sole_text = len(self.signature["properties"]) == 1 and isinstance(value, str)
            role = " ".join(word for word in words(name).split() if word not in ("id", "ids", "pk", "index"))
            if sole_row or sole_text:
                parts.append(_in_words(value))
            else:
                parts.append(f"{role if name in self.pointers else words(name)} {_in_words(value)}".strip())
        if self.subject and not self.pointers and (chosen := resolving.chosen_in(self.state)):
            parts += [f"{row.table} “{row.name}”" for row in chosen]
        lead = f"{words(self.name).capitalize()} in {self.label}"
        return f"{lead}: {'; '.join(parts)}" if parts else lead
