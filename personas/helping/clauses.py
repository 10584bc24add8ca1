"""Which of the things that one clause might mean is a change that the page can take."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property

from rag.tables.clock import Clock
from samepage_core.english.text import split, stem
from samepage_core.errors import Conflict, NotFound, Refused
from uistate.page import Page
from widgets.pages.filling import changes, choices, dates, fields
from widgets.pages.filling.changes import Change
from widgets.pages.filling.fields import Found
from widgets.pages.filling.names import best, closeness, quoted, terms

from .wishes import Wish

# Stands for a space between quotation marks, so that no pattern splits there.
KEPT_SPACE = "\ue000"
CHOOSING = ("choice", "choices", "lookup")
_QUOTED = re.compile(r"[\"“][^\"“”]*[\"”]|(?<!\w)['‘].*?['’](?!\w)")
_NOTHING = re.compile(r"blank|empty|nothing|none|null|nobody|no one|unassigned|unset", re.IGNORECASE)
_DENIED = re.compile(r"(?:not |no longer |non-?|un|in)(.+)", re.IGNORECASE)


class NoField(NotFound):
    """The words may not have been about a field at all."""


def with_quotes_kept(text: str) -> str:
    return _QUOTED.sub(lambda found: found[0].replace(" ", KEPT_SPACE), text)


def _as_typed(text: str) -> str:
    return (text[1:-1] if _QUOTED.fullmatch(text) else text).replace(KEPT_SPACE, " ")


def _suits(found: Found, wish: Wish) -> bool:
    kind, is_moment = found.field.kind, changes.holds_a_moment(found.field)
    is_set_off = bool(_QUOTED.fullmatch(wish.value) or re.match(r"[A-Z0-9]|\S+@", wish.value))
    return {
        "any": True,
        "plain": kind != "text" or is_moment or is_set_off,
        "flag": kind == "flag",
        "moment": is_moment,
        "amount": kind == "number" or is_moment,
        "state": kind in CHOOSING,
    }[wish.needs]


@dataclass(frozen=True)
class Reader:
    page: Page
    clock: Clock
    username: str

    @cached_property
    def subject(self) -> frozenset[str]:
        return fields.subject_of(self.page)

    @cached_property
    def own(self) -> list[Found]:
        """The fields that a value can find without their name."""
        every = fields.every_field(self.page)
        return [
            found for found in every if found.field.editable and not (found.form.narrows or found.field.group)
        ]

    def _value(self, found: Found, wish: Wish) -> str:
        field, value = found.field, wish.value
        if wish.needs == "flag" and not value:
            return "no" if field.value else "yes"
        if field.kind in CHOOSING and value.lower() in ("me", "myself"):
            return self.username
        if _NOTHING.fullmatch(value) and not any(
            choices.is_exactly(value, option) for option in field.options
        ):
            return ""
        return _as_typed(value)

    def _holds(self, found: Found, said: str) -> int:
        """How well the value, with no field's name, fits this one."""
        field, words = found.field, terms(said) - fields.CONTROL_WORDS
        if field.kind == "flag":
            denied = _DENIED.fullmatch(said)
            return max(
                closeness(words, found.label), closeness(terms(denied[1]), found.label) if denied else 0
            )
        bare = " ".join(word for word in split(said) if terms(word) - found.label - fields.CONTROL_WORDS)
        is_named = bool(words & found.label)
        if any(choices.is_exactly(text, option) for option in field.options for text in (said, bare)):
            return 5 if is_named else 4
        if field.kind == "lookup":
            return 0
        return 2 if choices.fitting(field, said) else 0

    def _by_value(self, wish: Wish) -> list[Change]:
        said = _as_typed(wish.value)
        own = [found for found in self.own if _suits(found, wish)]
        fitting = best(own, lambda found: self._holds(found, said))
        is_span = wish.needs == "amount" and re.fullmatch(dates.SPAN, said)
        if not fitting and (is_span or dates.read(said, self.clock)):
            fitting = [f for f in own if f.field.kind != "time" and changes.holds_a_moment(f.field)]
        if not (fitting or self.own):
            raise NoField(fields.NO_FORM)
        if not fitting:
            raise NoField(f"I see no field here that can be set to “{said[:80]}”. Name the field too.")
        if len(fitting) > 1:
            raise Conflict(f"Which field do you mean: {quoted(found.name for found in fitting)}?")
        found = fitting[0]
        if found.field.kind == "flag":
            is_said = closeness(terms(said) - fields.CONTROL_WORDS, found.label) > 0
            return changes.changes_to(
                found, "yes" if is_said == (wish.how != "remove") else "no", "set", self.clock
            )
        return changes.changes_to(found, said, wish.how, self.clock)

    def _resolve(self, wish: Wish) -> list[Change]:
        name = wish.field.replace(KEPT_SPACE, " ")
        fitting = fields.candidates(self.page, name)
        is_label = any(found.label == terms(name) for found in fitting)
        if terms(name) <= self.subject and not is_label:
            if not wish.value or wish.needs == "flag":
                raise NoField("Tell me which field.")
            return self._by_value(wish)
        if not fitting:
            raise NoField(fields.absence(self.page, name))
        if not (suited := [found for found in fitting if _suits(found, wish)]):
            raise NoField(f"Tell me what {fitting[0].field.label} should be.")
        found = changes.one_of(self.page, name, suited)
        return changes.changes_to(found, self._value(found, wish), wish.how, self.clock)

    def changes(self, wishes: Iterable[Wish]) -> list[Change]:
        """Those of the first wish that can be met. Otherwise the refusal that says the most."""
        refusals: list[Refused] = []
        for wish in wishes:
            try:
                return self._resolve(wish)
            except Refused as refusal:
                refusals.append(refusal)
        raise min(refusals, key=lambda refusal: isinstance(refusal, NoField), default=NoField())

    def by_verb(self, text: str) -> list[Change]:
        """“Close the ticket”, where a field has the option “Closed”."""
        verb, _, record = text.partition(" ")
        # "Open the ticket" asks for a link, and "closed tickets" for a list.
        is_verb = verb.lower() != "open" and not verb.lower().endswith(("ed", "ing"))
        if not (
            is_verb
            and re.match(r"(?:it|this|the)\b", record, re.IGNORECASE)
            and terms(record) <= self.subject
        ):
            return []
        roots = {stem(verb.lower()), stem(f"{verb.lower()}{verb[-1]}ed")}
        fitting = [
            (found, option)
            for found in self.own
            for option in found.field.options
            if found.field.kind == "choice"
            and option.endswith("ed")
            and terms(option)
            and terms(option) <= roots
        ]
        return changes.changes_to(*fitting[0], "set", self.clock) if len(fitting) == 1 else []
