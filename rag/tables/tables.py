"""Tables, whose columns are each typed once."""

import re
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property, lru_cache
from typing import Literal

from samepage_core.redaction import MASK
from uistate.wording import NAME_FIELDS, words

from . import cells
from .cells import Cell, Habits, Kind
from .clock import Clock

Record = Mapping[str, object]

MOST_CELLS = 0.7
MAX_COLUMNS = 60
_TOTALS_ROW = re.compile(r"(?:grand )?totals?\b", re.IGNORECASE)
_TIME = {"ms": 0.001, "s sec secs second seconds": 1, "m min mins minute minutes": 60}
_TIME |= {"h hr hrs hour hours": 3600, "d day days": 86400, "week weeks": 604800}
# Units that can be converted into each other, with the size of each.
SCALES = [
    {unit: size for units, size in scale.items() for unit in units.split(" ")}
    for scale in (
        _TIME,
        {"b bytes": 1, "kb kib": 1e3, "mb mib": 1e6, "gb gib": 1e9, "tb tib": 1e12},
        {"mm": 0.001, "cm": 0.01, "m": 1, "km": 1000},
        {"mg": 0.001, "g": 1, "kg": 1000, "t": 1e6},
        {"ml": 0.001, "l": 1},
        {"": 1, "k thousand": 1e3, "m million": 1e6, "bn billion": 1e9},
    )
]
# The last word of a field's name may be its unit.
UNIT_FORMS = {
    unit: f"{{}} {unit}" for unit in ["ms", "kg", "km", "cm", "mm", "ml", "kmh", "mph", "sec", "min", "mins"]
}
UNIT_FORMS |= {unit: f"{{}} {unit.upper()}" for unit in ["kb", "mb", "gb", "tb", "usd", "eur", "gbp"]}
UNIT_FORMS |= {"pct": "{}%", "percent": "{}%", "c": "{}°C", "f": "{}°F", "kwh": "{} kWh"}
_STATUS = re.compile(r"\b(?:status|state|result|health|outcome|availability|condition)$")
# As in "INV-204", "#12" and "3. Printer jams".
_CODED_NAME = re.compile(r"/?[^\W\d]|#|\d+\. [^\W\d]")
_CATEGORY = re.compile(rf"{_STATUS.pattern}|\b(?:type|kind|category)$")


@dataclass(eq=False)
class Column:
    name: str
    heading: str
    kind: Kind
    cells: list[Cell]
    form: str = "{}"

    @cached_property
    def texts(self) -> Counter[str]:
        return Counter(cell.text for cell in self.cells if cell.text)

    @property
    def ranks(self) -> bool:
        return self.kind in ("number", "coded", "date", "time")

    @property
    def is_status(self) -> bool:
        return self.kind == "text" and bool(_STATUS.search(self.heading))

    @cached_property
    def is_years(self) -> bool:
        numbers = [cell.number for cell in self.cells if cell.number is not None]
        plain = all(re.match(r"\d{4}\b", text) for text in self.texts)
        return self.kind != "date" and plain and bool(numbers) and all(1500 < n < 2100 for n in numbers)

    def convert(self, number: float, unit: str) -> float | None:
        """An amount of `unit`, in this column's own."""
        own = _unit_of(self.form)
        scale = next((scale for scale in SCALES if own in scale and unit in scale), None)
        return number * scale[unit] / scale[own] if scale else None


@dataclass(eq=False)
class Table:
    """A list's rows, or a record: one object, as a table of one row."""

    id: str
    title: str
    columns: dict[str, Column]
    size: int
    is_record: bool = False
    # How many rows there are, those not shown included. None if there are more, but not how many.
    total: int | None = 0
    label: str = ""
    instance: str = ""
    source: Literal["uiState", "uiContext"] = "uiState"
    # Where it stands, if that is on a host's page, which may show any part of the host's data.
    place: str = ""
    # What has narrowed the rows before any query does, in words, such as "Status: Open".
    filters: str = ""
    # If there are any, a question is about this table only if it has one of these terms.
    cues: frozenset[str] = frozenset()
    selections: dict[object, tuple[int, ...]] = field(default_factory=dict, repr=False)

    @property
    def whole(self) -> bool:
        return self.total is not None and self.total <= self.size

    @cached_property
    def key(self) -> Column:
        """The column that names the rows."""

        def fitness(column: Column) -> tuple[bool, ...]:
            distinct = len(column.texts) > self.size / 2
            lettered = column.kind == "coded" and all(map(_CODED_NAME.match, column.texts))
            textual = (column.kind == "text" or lettered) and not _CATEGORY.search(column.heading)
            named = column.heading.rpartition(" ")[2] in NAME_FIELDS
            return (
                distinct and column.heading in NAME_FIELDS,
                distinct and named,
                distinct and textual,
                distinct,
            )

        return max(self.columns.values(), key=fitness)


def _unit_of(form: str) -> str:
    return form.partition("{}")[2].strip().lower()


def _habits(texts: list[str], clock: Clock) -> Habits:
    dates = [found for text in texts if (found := cells.NUMERIC_DATE.match(text))]
    day_first = not clock.american if clock.language else None
    if any(int(date[1]) > 12 or date[2] == "." for date in dates):
        day_first = True
    elif any(int(date[3]) > 12 for date in dates):
        day_first = False
    comma = any(re.fullmatch(r"\D{0,4}[\d. ]*\d,\d\d?(?: ?\D{0,5})", text) for text in texts)
    return Habits(comma, day_first)


def _in_one_unit(column: Column) -> None:
    """Amounts in several currencies, or in units that do not convert, can be neither ranked nor added."""
    forms = Counter(cell.form for cell in column.cells if cell.kind == "number")
    if set(forms) == {"{}"}:
        return
    column.form = forms.most_common(1)[0][0]
    if len({form.partition("{}")[0] for form in forms} - {""}) > 1:
        column.kind = "text"
    for row, cell in enumerate(column.cells):
        unit = _unit_of(cell.form)
        if cell.number and unit.rstrip("s") != _unit_of(column.form).rstrip("s"):
            converted = column.convert(cell.number, unit)
            if converted is not None:
                column.cells[row] = cell._replace(number=converted)
            elif unit and _unit_of(column.form):
                column.kind = "text"


# One question types the same texts several times: as shown, as served and as sampled.
_read_text = lru_cache(maxsize=5000)(cells.read)


def column_of(name: str, values: Sequence[object], clock: Clock) -> Column:
    texts = list({value for value in values if isinstance(value, str)})
    habits = _habits(texts, clock)
    read = [
        _read_text(value, habits, clock) if isinstance(value, str) else cells.read(value, habits, clock)
        for value in values
    ]
    kinds: Counter[Kind] = Counter(cell.kind for cell in read if cell.kind != "empty")
    kind: Kind = max(kinds, key=kinds.__getitem__, default="empty")
    count = kinds[kind]
    if kind in ("number", "coded") and kinds["coded"] > (1 - MOST_CELLS) * kinds.total():
        kind, count = "coded", kinds["number"] + kinds["coded"]
    if count < MOST_CELLS * kinds.total():
        kind = "text"
    alike = ("number", "coded") if kind in ("number", "coded") else (kind,)
    typed = [cell if cell.kind in alike else cell._replace(number=None) for cell in read]
    column = Column(name, re.sub(r"\be mail", "email", words(name)), kind, typed)
    if kind == "number":
        rest, _, last = column.heading.rpartition(" ")
        if rest and last in UNIT_FORMS:
            column.heading, column.form = rest, UNIT_FORMS[last]
        _in_one_unit(column)
    return column


def table_of(
    path: str,
    title: str,
    rows: Sequence[Record],
    clock: Clock,
    is_record: bool = False,
    names: Sequence[str] = (),
) -> Table:
    """`names` are those of columns that it has even with no rows."""
    names = list(dict.fromkeys([*names, *(name for row in rows for name in row)]))[:MAX_COLUMNS]
    columns = {}
    for name in names or ["name"]:
        # What was redacted is not on the screen, as far as an answer goes.
        values = [None if row.get(name) == MASK else row.get(name) for row in rows]
        columns[name] = column_of(name, values, clock)
    return Table(path, title, columns, len(rows), is_record, total=len(rows))


def ends_in_totals(rows: Sequence[Record]) -> bool:
    firsts = list(rows[-1].values())[:2] if len(rows) > 2 else []
    return any(_TOTALS_ROW.match(cells.text_of(value)) for value in firsts)
