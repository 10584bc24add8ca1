"""The rows in a widget's shared state, and the words by which a user knows each."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator

from django.utils.text import Truncator
from pydantic import JsonValue

from samepage_core.english.text import fold
from uistate.wording import NAME_FIELDS, words

Cell = str | int | float
State = dict[str, JsonValue]

KEYS = ("id", "pk", "uuid")
CODES = ("number", "no", "num", "code", "sku", "reference", "ref")
TEXTS_IN_A_NAME = 2
CELL_CHARS = 120

_CODE = re.compile(r"(?:[A-Za-z]{1,6}[-/#]?|#)\d[\d/-]*")
_CHANGING = re.compile(r"status|state$|result|health|error|severity|level")
_BARE_NUMBER = re.compile(r"(?<![\w.$€£¥-])0*(\d+)(?![\w%€-]|\.\d)")
# "PO-2" and "Task 2" end in a number. "Release v1.2" does not.
_LAST_NUMBER = re.compile(r"(?<![\d.])0*(\d+)$")


def last_word(name: str) -> str:
    return words(name).rpartition(" ")[2]


def _folded(text: object) -> str:
    """Without case and accents. Signs stay, since they tell "C#" from "C++"."""
    return " ".join(fold(str(text)).replace("’", "'").split())


def _is_code(column: str, cell: Cell) -> bool:
    return last_word(column) in CODES or bool(_CODE.fullmatch(str(cell)))


def _is_wording(column: str, cell: Cell) -> bool:
    is_lasting = last_word(column) not in KEYS and not _CHANGING.search(column)
    return isinstance(cell, str) and is_lasting and not _is_code(column, cell)


class Row:
    """An item of a list, or a single record. `table` has the names of the fields that lead to it."""

    def __init__(
        self, table: tuple[str, ...], value: JsonValue, place: int = 1, parent: "Row | None" = None
    ) -> None:
        fields = value if isinstance(value, dict) else {"name": value}
        self.table, self.place, self.parent = table, place, parent
        self.cells: dict[str, Cell] = {
            words(name): cell
            for name, cell in fields.items()
            if isinstance(cell, Cell) and not isinstance(cell, bool) and cell != ""
        }
        own_keys = [column for column in self.cells if column in KEYS]
        # Beside an `id`, an `order_id` is the key of something else.
        self.keys = own_keys or [column for column in self.cells if last_word(column) in KEYS]
        self.codes = [column for column, cell in self.cells.items() if _is_code(column, cell)]
        self.names = [column for column in NAME_FIELDS if column in self.cells]
        self.texts = [column for column, cell in self.cells.items() if _is_wording(column, cell)]
        # The columns that tell a reader which row this is.
        self.naming = self.codes + (self.names[:1] or self.texts[:TEXTS_IN_A_NAME]) or list(self.cells)

    def held(self, columns: Iterable[str]) -> list[Cell]:
        return [self.cells[column] for column in columns if column in self.cells]

    @property
    def name(self) -> str:
        parts = []
        for column in self.naming:
            text = Truncator(" ".join(str(self.cells[column]).split())).chars(CELL_CHARS)
            parts.append(text if isinstance(self.cells[column], str) else f"{column} {text}")
        return ", ".join(parts)

    @property
    def parents(self) -> list["Row"]:
        """The records that hold it, innermost first."""
        return [self.parent, *self.parent.parents] if self.parent else []

    @property
    def numbers(self) -> set[str]:
        """Those that end its codes and its name."""
        shown = self.held(self.codes + self.names)
        return {number for cell in shown for number in _LAST_NUMBER.findall(str(cell))}


def _rows(table: tuple[str, ...], value: JsonValue, parent: Row | None = None) -> Iterator[Row]:
    if isinstance(value, dict):
        records = [{"id": key, **item} for key, item in value.items() if isinstance(item, dict)]
        is_by_key = len(records) == len(value) and all(map(str.isdecimal, value))
        value = [*records] if is_by_key else [value]
    for place, item in enumerate(value if isinstance(value, list) else [], 1):
        row = Row(table, item, place, parent)
        yield row
        if isinstance(item, dict):
            for name, inner in item.items():
                yield from _rows((*table, name), inner, row)


def rows_in(state: State) -> list[Row]:
    """At any depth. Rows of one name in one list are told apart by all else that they hold."""
    rows = [row for name, value in state.items() for row in _rows((name,), value) if row.cells]
    counts = Counter((row.table, row.name) for row in rows)
    for row in rows:
        if counts[row.table, row.name] > 1:
            row.naming += [column for column in row.cells if column not in row.naming]
    return rows


def _spelled_out(name: str, text: str) -> bool:
    whole = rf"(?<![\w+])(?<!\w[.-]){re.escape(name)}(?![\w+#]|[.-]\w)"
    return name in text and bool(re.search(whole, text))


def _keyed(rows: list[Row], numbers: set[str], said_ids: set[str]) -> dict[Row, str]:
    """A number is a key only if it can be nothing else. "Task 2" may mean the second, and "id 2" may not."""
    keyed = {row: str(key) for row in rows for key in row.held(row.keys) if str(key) in numbers}
    for row in rows:
        rivals = set(map(str, [row.place, *row.cells.values()])) - said_ids
        if row.numbers or (row not in keyed and numbers & rivals):
            return {}
    return keyed


def mentioned(rows: list[Row], text: str) -> dict[Row, str]:
    """The rows that `text` names best, by a whole name or by the number shown, with the words that do."""
    text = _folded(text)
    numbers = set(_BARE_NUMBER.findall(text))
    found = {}
    for row in rows:
        names = [name for name in map(_folded, row.held(row.naming)) if _spelled_out(name, text)]
        said = " ".join(names).split()
        found[row] = said + sorted(row.numbers & numbers - set(said))
    if not (most := max(map(len, found.values()), default=0)):
        return _keyed(rows, numbers, set(re.findall(r"\bid (\d+)", text)))
    return {row: " ".join(said) for row, said in found.items() if len(said) == most}
