"""Which of an action's arguments name a row. What the widget's controls pass decides, and else the name.

The danger is a number: the user means the one that is shown, and the action may take it for a key. So an
argument that is not resolved to a row gets a number only where it is known to be an amount or typed text.
"""

import re
from collections import defaultdict
from dataclasses import dataclass
from typing import Any

from uistate.wording import NAME_FIELDS, words

from .controls import Control, Controls
from .pointers import Pointer
from .rows import (
    CODES,
    FROM_ZERO,
    KEYS,
    ROOT,
    Row,
    State,
    folded,
    is_key,
    last_word,
    nouns,
    singular,
    tables_in,
)

Schema = dict[str, Any]

# With no control to go by, an action that starts with such a word takes any text.
SEARCHING = nouns("find search look")
LOOKING = SEARCHING | nouns("open go show view filter sort")
ADDING = nouns("add create new insert append put enter type write save log record submit invite tag")
ANY_TEXT = LOOKING | ADDING | nouns("set send post say ask reply comment play guess")
AMOUNTS = {
    *("amount", "count", "quantity", "total", "price", "percent", "limit", "size"),
    *("rating", "stars", "score", "degrees", "temperature", "volume"),
    *("seconds", "minutes", "hours", "days", "weeks", "months", "years"),
}
TEXTS = {*NAME_FIELDS, "query", "text"}

_NUMBER = re.compile(r"[#-]?\d+")
NOWHERE = Pointer([], [])


def verb_of(action: str) -> str:
    return singular(words(action).partition(" ")[0])


def is_number(value: object) -> bool:
    return bool(_NUMBER.fullmatch(str(value).strip()))


def could_be_a_key(name: str, value: object, *, among_rows: bool) -> bool:
    if isinstance(value, dict):
        return any(could_be_a_key(key, item, among_rows=among_rows) for key, item in value.items())
    if isinstance(value, list):
        return any(could_be_a_key(name.removesuffix("s"), item, among_rows=among_rows) for item in value)
    tail = last_word(words(name))
    return tail in KEYS or (among_rows and is_number(value) and tail not in AMOUNTS | TEXTS)


def _without_null(schema: Schema) -> Schema:
    options = [option for option in schema.get("anyOf", []) if option.get("type") != "null"]
    return options[0] if options else schema


@dataclass(frozen=True)
class Argument:
    words: str
    schema: Schema
    many: bool
    first: bool

    @classmethod
    def of(cls, name: str, described: Schema, first: bool) -> "Argument":
        schema = _without_null(described)
        if schema.get("type") == "array":
            return cls(words(name).removesuffix("s"), _without_null(schema.get("items", {})), True, first)
        return cls(words(name), schema, False, first)

    @property
    def tail(self) -> str:
        return last_word(self.words)

    @property
    def is_open(self) -> bool:
        """Whether it takes any text or any whole number, and so might name a row."""
        listed = self.schema.keys() & {"enum", "const", "$ref"}
        return (
            self.schema.get("type", "string") in ("integer", "string")
            and not listed
            and self.tail not in AMOUNTS
        )


def _label_beside(control: Control, labels: set[str]) -> str | None:
    """The row that the page shows nearest to the control. None if that is in doubt."""
    for text in map(folded, control.surroundings()):
        if shown := [label for label in labels if label in text]:
            # Where "Green tea" is shown, so is "Tea".
            longest = max(shown, key=len)
            return longest if all(label in longest for label in shown) else None
    return None


class Reading:
    """One action, read against what its widget shares and renders."""

    def __init__(self, action: str, about: str, label: str, state: State, controls: Controls) -> None:
        self.action, self.state, self.controls = action, state, controls
        self.about, self.label = nouns(about), nouns(label)
        self.tables = tables_in(state)

    def pointer(self, name: str, argument: Argument) -> Pointer | None:
        """None for an argument that gets what the persona wrote."""
        controls = self.controls.fixed.get(name)
        if not controls:
            return None if name in self.controls.typed else self._by_name(argument)
        numeric = any(is_number(control.value) for control in controls)
        if not (argument.first or numeric or is_key(argument.words)):
            return None
        if pointer := self._by_controls(controls):
            return pointer
        # They pass what is not shared. The persona's text will do only if the user reads the same text.
        shown = all(folded(control.value) in folded(self.controls.text) for control in controls)
        return None if shown and not numeric and not is_key(argument.words) else NOWHERE

    def _by_controls(self, controls: list[Control]) -> Pointer | None:
        """The columns in which every control's value is found. Lists of one shape may share the controls."""
        shapes: dict[frozenset[str], list[str]] = defaultdict(list)
        for table, rows in self.tables.items():
            shapes[frozenset(column for row in rows for column in row.content)].append(table)
        found = [pointer for tables in shapes.values() if (pointer := self._passed(controls, tables))]
        return max(found, key=lambda pointer: len(pointer.rows), default=None)

    def _passed(self, controls: list[Control], tables: list[str]) -> Pointer | None:
        rows = [row for table in tables for row in self.tables[table]]
        holders: dict[str, list[tuple[str, Row]]] = defaultdict(list)
        for row in rows:
            for column, cell in row.cells.items():
                holders[str(cell)].append((column, row))
        labels = {row.label for row in rows}
        columns: list[set[str]] = []
        listed: set[str] = set()
        for control in controls:
            fitting = holders[control.value]
            # Keys, numbers and positions overlap, so a number counts only beside the row that has it.
            if fitting and is_number(control.value):
                beside = _label_beside(control, labels)
                fitting = [(column, row) for column, row in fitting if row.label == beside]
            if not fitting:
                return None
            columns.append({column for column, _ in fitting})
            listed |= {row.table for _, row in fitting}
        if not (common := sorted(set.intersection(*columns))):
            return None
        # A few private keys can equal their rows' positions by chance, which says nothing of other rows.
        passed = None if any(map(is_key, common)) else {c.value for c in controls if is_number(c.value)}
        return Pointer([row for row in rows if row.table in listed], common, passed)

    def _by_name(self, argument: Argument) -> Pointer | None:
        tail, is_text = argument.tail, argument.schema.get("type") != "integer"
        noun = nouns(argument.words) - nouns(" ".join([*KEYS, *CODES, *TEXTS, "index"]))
        if tail in KEYS:
            keys = ["uuid"] if tail == "uuid" else ["id", "pk"]
            return self._column(keys, noun) or self._column([argument.words], set()) or NOWHERE
        if is_text and verb_of(self.action) in ANY_TEXT:
            return None
        if tail == "index" and argument.first:
            placed = self._column([FROM_ZERO], noun)
            return placed if placed and len({row.table for row in placed.rows}) == 1 else NOWHERE
        if tail in CODES or (argument.first and tail in TEXTS):
            # An empty list may be where it would be found.
            missing = NOWHERE if [] in self.state.values() else None
            return self._column([argument.words], set()) or self._column([tail], noun) or missing
        if not any(singular(tail) in nouns(table) for table in self.tables):
            return None
        if is_text:
            return self._column([argument.words, *NAME_FIELDS], noun) or NOWHERE
        keyed = self._column(["id", "pk"], noun)
        if keyed is None:
            return NOWHERE
        # `order: int` may also be the order's number, if that is a whole number too.
        row = keyed.rows[0]
        rivals = [column for column, cell in row.content.items() if row.is_code(column) and is_number(cell)]
        return Pointer(keyed.rows, keyed.columns + rivals)

    def _column(self, columns: list[str], noun: set[str]) -> Pointer | None:
        """By the first of `columns` that rows of this kind have. None if the kind is in doubt."""
        for column in columns:
            having = [name for name, rows in self.tables.items() if any(column in row.cells for row in rows)]
            tables = [table for table in having if noun & nouns(table)]
            if not tables and (not noun or noun & self.label):
                tables = [table for table in having if self.about & nouns(table)]
                # Lists number their rows separately, so a key says nothing without its list.
                if not tables and not (column in KEYS and len(set(having) - {ROOT}) > 1):
                    tables = having
            if len(tables) > 1 and ROOT in tables:
                tables.remove(ROOT)
            shapes = {frozenset(self.tables[table][0].content) for table in tables}
            if len(shapes) == 1 or (shapes and column in NAME_FIELDS):
                return Pointer([row for table in tables for row in self.tables[table]], [column])
        return None
