"""The rows in a widget's shared state, and the words by which a user knows each."""

import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property

from pydantic import JsonValue

from samepage_core.english.text import split
from uistate.wording import NAME_FIELDS, words

Cell = str | int | float
Cells = dict[str, Cell]
State = dict[str, JsonValue]

# Columns that stand for a row's place in its list. No field has such a name.
FROM_ZERO, FROM_ONE = "#0", "#1"
PLACES = (FROM_ZERO, FROM_ONE)
# The table of one row that holds the state's own fields.
ROOT = ""
KEYS = ("id", "pk", "uuid")
CODES = ("number", "no", "num", "code", "sku", "reference", "ref")
TEXTS_IN_A_NAME = 2
CELL_CHARS = 120

_CODE = re.compile(r"(?:[A-Za-z]{1,6}[-/#]?|#)\d[\d/-]*")
_CHANGING = re.compile(r"status|state$|result|health|error|severity|level")
_BARE_NUMBER = re.compile(r"(?<![\w.-])\d+(?![\w-]|\.\d)")
_CODE_NUMBER = re.compile(r"(?<![\d.])(\d+)$")
# In "Task 2" the number stands alone. In "Release v1.2" it does not.
_NAME_NUMBER = re.compile(r"^(?:\D*[ #])?(\d+)$")


def singular(word: str) -> str:
    """Not always a word, but the same for a noun and its plural."""
    return re.sub(r"(?<=\w\w)(?:ies|y|(?<!s)s|(?:(?<=[sxz])|(?<=[cs]h))es?)$", "", word)


def nouns(text: str) -> set[str]:
    return {singular(word) for word in split(words(text))}


def folded(text: str) -> str:
    """Without case and accents. Signs stay, since they tell "C#" from "C++"."""
    letters = unicodedata.normalize("NFKD", text.casefold().replace("’", "'"))
    return " ".join("".join(c for c in letters if not unicodedata.combining(c)).split())


def last_word(column: str) -> str:
    return column.rpartition(" ")[2]


def is_key(column: str) -> bool:
    return last_word(column) in KEYS


@dataclass(eq=False)
class Row:
    table: str
    cells: Cells
    # The cells that tell a reader which row this is.
    naming: Cells = field(default_factory=dict)

    @property
    def content(self) -> Cells:
        return {column: cell for column, cell in self.cells.items() if column not in PLACES}

    @property
    def name(self) -> str:
        parts = []
        for column, cell in self.naming.items():
            text = " ".join(str(cell).split())
            if len(text) > CELL_CHARS:
                text = text[:CELL_CHARS] + "…"
            parts.append(text if isinstance(cell, str) else f"{column} {text}")
        return ", ".join(parts)

    @cached_property
    def label(self) -> str:
        """The first thing that a page would show of it."""
        return folded(str(next(iter(self.naming.values()))))

    def is_code(self, column: str) -> bool:
        cell = self.cells[column]
        if last_word(column) in CODES or singular(column) == singular(self.table):
            return True
        return isinstance(cell, str) and bool(_CODE.fullmatch(cell))


def _row(table: str, value: JsonValue, place: int | None = None) -> Row:
    fields = value if isinstance(value, dict) else {"name": value}
    cells: Cells = {
        words(name): cell
        for name, cell in fields.items()
        if isinstance(cell, Cell) and not isinstance(cell, bool) and cell != ""
    }
    if place is not None:
        cells |= {FROM_ZERO: place, FROM_ONE: place + 1}
    return Row(table, cells)


def _rows_in(table: str, value: JsonValue, depth: int) -> Iterator[Row]:
    if isinstance(value, list):
        for place, item in enumerate(value):
            # A place in a list within a list says nothing without the outer place.
            yield _row(table, item, place if depth == 1 else None)
            if isinstance(item, dict):
                yield from _rows_below(item, depth + 1)
    elif isinstance(value, dict):
        records = {key: item for key, item in value.items() if isinstance(item, dict)}
        if depth and len(records) == len(value):
            yield from (_row(table, {"id": key, **item}) for key, item in records.items())
        else:
            yield _row(table, value)
            yield from _rows_below(value, depth)


def _rows_below(record: State, depth: int) -> Iterator[Row]:
    for name, value in record.items():
        yield from _rows_in(words(name), value, depth + 1)


def _naming(row: Row) -> Cells:
    content = row.content
    codes = [column for column in content if row.is_code(column)]
    names = [column for column in NAME_FIELDS if column in content]
    texts = [
        column
        for column, cell in content.items()
        if isinstance(cell, str) and not (is_key(column) or column in codes or _CHANGING.search(column))
    ]
    return {column: content[column] for column in codes + (names[:1] or texts[:TEXTS_IN_A_NAME])} or content


def _name(rows: list[Row]) -> None:
    """Rows of one name are told apart by all else that they hold."""
    for row in rows:
        row.naming = _naming(row)
    counts = Counter(row.name for row in rows)
    for row in rows:
        if counts[row.name] > 1:
            row.naming = row.naming | row.content


def tables_in(state: State) -> dict[str, list[Row]]:
    """Each list, each mapping of records and each single record, under its field's name in words."""
    tables: dict[str, list[Row]] = defaultdict(list)
    for row in _rows_in(ROOT, state, 0):
        if row.content:
            tables[row.table].append(row)
    for rows in tables.values():
        _name(rows)
    return dict(tables)


def _spelled_out(name: str, text: str) -> bool:
    whole = rf"(?<![\w+])(?<!\w[.-]){re.escape(name)}(?![\w+#]|[.-]\w)"
    return name in text and bool(re.search(whole, text))


def _said(row: Row, text: str, numbers: set[str]) -> tuple[list[str], list[str]]:
    """The row's cells that the text spells out, and the text's numbers that stand for another."""
    whole, partly = [], []
    for column, cell in row.naming.items():
        name = folded(str(cell))
        if _spelled_out(name, text):
            whole.append(name)
        elif row.is_code(column) or column in NAME_FIELDS:
            own = (_CODE_NUMBER if row.is_code(column) else _NAME_NUMBER).search(name)
            partly += [number for number in numbers if own and number.lstrip("0") == own[1].lstrip("0")]
    return whole, partly


def _has_another_number(row: Row, numbers: set[str]) -> bool:
    for column, cell in row.content.items():
        if not is_key(column) and (row.is_code(column) or str(cell) in numbers):
            return True
        if column in NAME_FIELDS and str(cell)[-1].isdecimal():
            return True
    return False


def mentioned(rows: list[Row], text: str) -> dict[Row, str]:
    """The rows that `text` names best, by a whole name or by the number shown, with the words that do.

    A number is a key only if it is called one, or if the rows have no other number that it could be.
    """
    text = folded(text)
    numbers = set(_BARE_NUMBER.findall(text))
    keyed = {row: key for row in rows for column in KEYS if (key := str(row.cells.get(column))) in numbers}
    if keyed and "id" in split(text):
        return keyed
    found, scores = {}, {}
    for row in rows:
        whole, partly = _said(row, text, numbers)
        if whole or partly:
            found[row] = " ".join(whole + partly)
            scores[row] = (len(found[row].split()), len(whole))
    if found:
        best = max(scores.values())
        return {row: said for row, said in found.items() if scores[row] == best}
    # The page may number its rows, and "task 2" is then the second, whatever its key.
    as_places = {row for row in rows if str(row.cells.get(FROM_ONE)) in numbers}
    in_doubt = as_places - keyed.keys() or any(_has_another_number(row, numbers) for row in rows)
    return {} if in_doubt else keyed
