"""Which of an action's arguments name a row, and which of the row's cells each must hold."""

import re
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from uistate.wording import NAME_FIELDS, words

from .bindings import Binding
from .rows import (
    CODES,
    FROM_ONE,
    FROM_ZERO,
    KEYS,
    PLACES,
    ROOT,
    Cell,
    Row,
    State,
    is_key,
    last_word,
    nouns,
    singular,
    tables_in,
)

Schema = dict[str, Any]

# An action's first word says what its text is. These take any text, and the action looks it up or keeps it.
SEARCHING = nouns("find search look")
LOOKING = SEARCHING | nouns("open go show view filter sort")
ADDING = nouns("add create new insert append put enter type write save log record submit invite tag")
SAYING = nouns("send post say ask reply comment play guess")
SETTING = nouns("set rename change update edit")
# These act on something that exists, whatever their first argument is called.
ENDING = nouns(
    "remove delete drop discard erase cancel close archive refund approve reject revoke complete finish "
    "toggle mark ship restore retry"
)
AMOUNTS = nouns("amount count quantity total percent limit size seconds minutes hours days weeks months")
# A list with such a name may hold anything.
ANY_ROWS = nouns("rows items results entries records lines list data objects page selected")
NAMES = (*NAME_FIELDS, "slug", "key", "email", "url", "path", "text")
INDEXES = ("index", "idx")
POSITIONS = ("position", "row", "line")

_COUNTED_FROM = {
    FROM_ZERO: re.compile(r"\b(?:from|at) (?:0|zero)\b|\b(?:0|zero)-based"),
    FROM_ONE: re.compile(r"\b(?:from|at) 1\b|\b(?:1|one)-based"),
}


@dataclass(frozen=True)
class Pointer:
    """An argument that names one of `rows`. Without rows, it names something that is not on screen."""

    rows: list[Row]
    # What the argument may hold. Where that is in doubt, a row can be named only if all of these agree.
    columns: tuple[str, ...]
    argument: "Argument"

    @property
    def many(self) -> bool:
        return self.argument.many

    def typed(self, cell: Cell) -> Cell:
        return str(cell) if self.argument.schema.get("type") == "string" else cell

    def _held(self, row: Row) -> Cell | None:
        held = [row.cells.get(column) for column in self.columns]
        return held[0] if len(set(map(str, held))) == 1 else None

    def value_for(self, row: Row) -> Cell | None:
        """None if no value would single this row out."""
        value = self._held(row)
        twins = (other for other in self.holding(value) if other.table == row.table)
        return value if all(twin.content == row.content for twin in twins) else None

    def holding(self, value: object) -> list[Row]:
        return self._by_value.get(str(value), [])

    @cached_property
    def _by_value(self) -> dict[str, list[Row]]:
        rows: dict[str, list[Row]] = {}
        for row in self.rows:
            if (value := self._held(row)) is not None:
                rows.setdefault(str(value), []).append(row)
        return rows


@dataclass(frozen=True)
class Argument:
    name: str
    schema: Schema
    many: bool
    first: bool

    @property
    def words(self) -> str:
        return words(self.name).removesuffix("s") if self.many else words(self.name)

    @property
    def tail(self) -> str:
        return last_word(self.words)

    @property
    def noun(self) -> set[str]:
        """What kind of thing it names, if its name says."""
        return nouns(self.words) - nouns(" ".join([*KEYS, *CODES, *NAMES, *INDEXES, *POSITIONS]))

    @property
    def is_text(self) -> bool:
        return self.schema.get("type") != "integer" and self.schema.get("format") != "uuid"


def verb_of(action: str) -> str:
    return singular(words(action).partition(" ")[0])


def _without_null(schema: Schema) -> Schema:
    options = [option for option in schema.get("anyOf", []) if option.get("type") != "null"]
    return options[0] if options else schema


def _arguments(schema: Schema) -> list[Argument]:
    """Those that could name a row: whole numbers and texts, alone or in a list."""
    found = []
    for place, (name, described) in enumerate(schema.get("properties", {}).items()):
        own = _without_null(described)
        if many := own.get("type") == "array":
            own = _without_null(own.get("items", {}))
        if own.get("type", "string") in ("integer", "string") and not own.keys() & {"enum", "const", "$ref"}:
            found.append(Argument(name, own, many, first=place == 0))
    return found


class Reading:
    """One action, read against what its widget shares."""

    def __init__(self, name: str, purpose: str, label: str, schema: Schema, state: State) -> None:
        self.verb = verb_of(name)
        self.purpose, self.schema = purpose, schema
        self.about, self.label = nouns(f"{name} {purpose}"), nouns(label)
        self.tables = tables_in(state)

    def pointers(self, bindings: dict[str, Binding]) -> dict[str, Pointer]:
        found = {}
        for argument in _arguments(self.schema):
            if pointer := self._bound(argument, bindings.get(argument.name)) or self._guessed(argument):
                found[argument.name] = pointer
        return found

    def _takes_any_text(self, argument: Argument) -> bool:
        alone = len(self.schema["properties"]) == 1
        free = self.verb in LOOKING | ADDING | SAYING or (self.verb in SETTING and alone)
        return free and argument.is_text and argument.tail not in KEYS

    def _has(self, table: str, column: str) -> bool:
        return any(column in row.cells for row in self.tables[table])

    def _holds(self, table: str) -> set[str]:
        return self.label if table == ROOT else nouns(table)

    def _pointer(self, argument: Argument, tables: list[str], *columns: str) -> Pointer:
        return Pointer([row for table in tables for row in self.tables[table]], columns, argument)

    def _fitting(self, noun: set[str], column: str) -> list[str]:
        """The tables that have this column and hold this kind of thing. None, if that is in doubt."""
        having = [table for table in self.tables if self._has(table, column)]
        if named := [table for table in having if noun & self._holds(table) and table != ROOT]:
            return named
        if noun:
            having = [table for table in having if noun & self.label or self._holds(table) & ANY_ROWS]
            having = [table for table in having if not any(self._has(table, word) for word in noun)]
        having = [table for table in having if self.about & self._holds(table)] or having
        shapes = {frozenset(self.tables[table][0].content) for table in having}
        return having if len(shapes) == 1 or column in NAMES else []

    def _by_column(self, argument: Argument, columns: list[str], noun: set[str]) -> Pointer | None:
        for column in columns:
            if tables := self._fitting(noun, column):
                return self._pointer(argument, tables, column)
        return None

    def _nowhere(self, argument: Argument) -> Pointer:
        return self._pointer(argument, [], argument.words)

    def _bound(self, argument: Argument, binding: Binding | None) -> Pointer | None:
        if binding is None or self._takes_any_text(argument):
            return None
        if not (argument.first or is_key(binding.column) or binding.column in PLACES):
            return None
        columns = ["id", "pk"] if binding.column in ("id", "pk") else [binding.column]
        if binding.table in self.tables:
            for column in columns:
                if self._has(binding.table, column):
                    return self._pointer(argument, [binding.table], column)
        elif binding.column not in PLACES and (pointer := self._by_column(argument, columns, argument.noun)):
            return pointer
        # The buttons pass something that is not shared. A text may still be the row's name.
        return None if argument.is_text else self._nowhere(argument)

    def _guessed(self, argument: Argument) -> Pointer | None:
        """From the argument's name and type, for an action that no button in a loop calls."""
        if argument.tail in KEYS:
            keys = [argument.tail] if argument.tail == "uuid" else ["id", "pk"]
            by_key = self._by_column(argument, keys, argument.noun)
            return by_key or self._by_column(argument, [argument.words], set()) or self._nowhere(argument)
        if self._takes_any_text(argument):
            return None
        if not argument.is_text and argument.tail in INDEXES + POSITIONS:
            return self._placed(argument)
        if argument.tail in CODES or (argument.first and argument.tail in NAMES):
            own = self._by_column(argument, [argument.words], set())
            if pointer := own or self._by_column(argument, [argument.tail], argument.noun):
                return pointer
        listed = any(singular(argument.tail) in nouns(table) for table in self.tables)
        ended = argument.first and self.verb in ENDING and not nouns(argument.words) & AMOUNTS
        if not (listed or ended):
            return None
        noun = argument.noun if listed else set()
        return self._named(argument, noun) if argument.is_text else self._numbered(argument, noun)

    def _named(self, argument: Argument, noun: set[str]) -> Pointer:
        by_name = self._by_column(argument, [argument.words, *NAME_FIELDS, *CODES], noun)
        return by_name or self._nowhere(argument)

    def _numbered(self, argument: Argument, noun: set[str]) -> Pointer:
        """`order: int` may be the order's key or its number, if that is a whole number too."""
        keyed = self._by_column(argument, ["id", "pk"], noun)
        if keyed is None or argument.tail in CODES:
            return self._nowhere(argument)
        row = keyed.rows[0]
        rivals = [column for column in row.content if row.is_code(column) and type(row.cells[column]) is int]
        return Pointer(keyed.rows, (*keyed.columns, *rivals), argument)

    def _placed(self, argument: Argument) -> Pointer | None:
        if argument.words.startswith(("to ", "new ")) or not (argument.first or argument.tail in INDEXES):
            return None
        if own := self._by_column(argument, [argument.words], set()):
            return own
        tables = self._fitting(argument.noun, FROM_ZERO)
        if not tables and self.verb in LOOKING:
            return None
        counted = [column for column, stated in _COUNTED_FROM.items() if stated.search(self.purpose)]
        if not counted and argument.tail in INDEXES:
            counted = [FROM_ZERO]
        if len(tables) != 1 or len(counted) != 1:
            return self._nowhere(argument)
        return self._pointer(argument, tables, *counted)
