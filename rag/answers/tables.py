"""Any JSON state as tables. A list is a table of its items, and an object is a table of one row."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

from uistate.screen import SeenWidget
from uistate.wording import NAME_FIELDS, identify, name_of, words

from . import english
from .lexicon import classes_of

MAX_COLUMNS = 200

_WEEKDAYS = ["mon", "tue", "wed", "thu", "fri", "sat", "sun"]
_MONTHS = ["jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec"]
_MOMENT = re.compile(
    r"\d{4}-\d\d|\b\d\d?:\d\d|\d ?[ap]m\b|\d\d?/\d\d?/\d\d|\b(?:today|tomorrow|yesterday|tonight|ago"
    r"|(?:mon|tues?|wed(?:nes)?|thu(?:rs)?|fri|sat(?:ur)?|sun)(?:day)?)\b"
    rf"|\d (?:{'|'.join(_MONTHS)})|\b(?:{'|'.join(_MONTHS)})[a-z]* \d",
    re.IGNORECASE,
)
_QUANTITY = re.compile(r"[$€£¥]?([+-]?\d[\d,]*(?:\.\d+)?)(?: ?[%°€]\w?| [A-Za-z/]{1,8}|[a-z]{1,3}|[KMGT]B)?")
_CLOCK = re.compile(r"(\d\d?)(?::(\d\d))?(?::(\d\d))? ?([ap]m)?", re.IGNORECASE)
_NAMING = re.compile(r"(?:name|title|text|description|task|item|file|document|symbol|path|key)$")
_DESCRIBING = {"id", "tag", "method", "reason", "status", "owner", "time"}
_ROLE = re.compile(r"(?:[eo]r|ist|ee|ant|ian)$")
_PERSON = re.compile(r"[A-Z][^\d\s]*(?: [^\d\s]+){0,2}")
_LEVELS = english.LEVELS.split()


def magnitude(value: Any) -> float | None:
    """Where a value stands among its like: numbers, amounts with units, dates, clock times and levels."""
    if isinstance(value, list):
        return len(value)
    if not isinstance(value, str):
        return None if value is None or isinstance(value, bool) else value
    if re.match(r"\d{4}-\d\d", value):
        return float(re.sub(r"\D", "", value)[:14].ljust(14, "0"))
    if (clock := _CLOCK.fullmatch(value)) and (clock[2] or clock[4]):
        hour = int(clock[1]) % 12 + 12 * (clock[4].lower() == "pm") if clock[4] else int(clock[1])
        return hour + int(clock[2] or 0) / 60 + int(clock[3] or 0) / 3600
    if quantity := _QUANTITY.fullmatch(value):
        return float(quantity[1].replace(",", ""))
    return _LEVELS.index(value.lower()) if value.lower() in _LEVELS else None


@dataclass(eq=False)
class Column:
    heading: str
    values: list[Any]

    @cached_property
    def sample(self) -> Any:
        return next((value for value in self.values if value is not None), None)

    @cached_property
    def classes(self) -> frozenset[str]:
        is_role = _ROLE.search(self.heading) and self.looks_like_names
        return classes_of(self.heading) | ({"person"} if is_role else set())

    @cached_property
    def looks_like_names(self) -> bool:
        return bool(_PERSON.fullmatch(str(self.sample))) and self.kind == "text"

    @cached_property
    def kind(self) -> str:
        """One of flag, time, number, list and text."""
        sample = self.sample
        if isinstance(sample, bool | list):
            return "flag" if isinstance(sample, bool) else "list"
        if isinstance(sample, str) and len(sample) < 40 and _MOMENT.search(sample):
            return "time"
        return "number" if isinstance(sample, int | float) or _QUANTITY.fullmatch(sample or "") else "text"

    @cached_property
    def magnitudes(self) -> dict[int, float]:
        if magnitude(self.sample) is None:
            return {}
        return {row: size for row, value in enumerate(self.values) if (size := magnitude(value)) is not None}

    @cached_property
    def texts(self) -> dict[str, list[int]]:
        """The rows that hold each piece of text."""
        found: dict[str, list[int]] = {}
        for row, value in enumerate(self.values):
            for item in value if isinstance(value, list) else (value,):
                if isinstance(item, str):
                    found.setdefault(item, []).append(row)
        return found


@dataclass(eq=False)
class Table:
    widget: SeenWidget
    title: str
    size: int
    columns: list[Column] = field(default_factory=list)
    key: Column | None = None
    is_record: bool = False
    total: int = 0

    @property
    def is_map(self) -> bool:
        """Whether this was an object of like values, such as the time left for white and for black."""
        return [column.heading for column in self.columns] == ["", self.title]

    def name(self, row: int) -> str:
        value = self.key.values[row] if self.key else None
        if self.key and isinstance(value, int | float) and self.key.heading:
            return f"{self.key.heading} {value}"
        return str(value) if value not in (None, "") else "" if self.is_record else f"item {row + 1}"


def _cells(record: dict[str, Any], prefix: str = "") -> Iterator[tuple[str, Any]]:
    for key, value in record.items():
        heading = prefix if prefix and key in NAME_FIELDS else f"{prefix} {words(key)}".strip()
        if isinstance(value, dict):
            yield from _cells(value, heading)
        elif isinstance(value, list):
            yield heading, [_brief(item) for item in value]
        else:
            yield heading, None if value == "" else value


def _brief(item: Any) -> Any:
    if isinstance(item, dict):
        return identify(item) or _brief(next(iter(item.values()), ""))
    return " ".join(str(_brief(part)) for part in item) if isinstance(item, list) else item


def _key(title: str, columns: list[Column]) -> Column | None:
    """The column that names the rows. PostgreSQL does not keep the order of fields, so that is no guide."""

    def merit(column: Column) -> tuple[int, ...]:
        heading, textual = column.heading, isinstance(column.sample, str)
        is_code = "id" in column.classes and not str(column.sample).islower()
        return (
            textual and heading in (*NAME_FIELDS, ""),
            textual and "status" not in column.classes and len(column.texts) * 1.5 > len(column.values),
            title.startswith(heading) or bool(_NAMING.search(heading)) or is_code,
            column.kind == "text",
            not (column.classes & _DESCRIBING),
            len(column.texts),
            len(str(column.sample)),
        )

    return max(columns, key=merit, default=None)


def _table(widget: SeenWidget, title: str, records: list[dict[str, Any]]) -> Table:
    columns: dict[str, Column] = {}
    for row, record in enumerate(records):
        for heading, value in _cells(record):
            # A frame shares ids for the bundle's sake, and nobody sees them.
            if widget.frame and heading.rpartition(" ")[2] == "id":
                continue
            if heading not in columns and len(columns) < MAX_COLUMNS:
                columns[heading] = Column(heading, [None] * len(records))
            if heading in columns:
                columns[heading].values[row] = value
    return Table(widget, title, len(records), list(columns.values()), total=len(records))


def _from_list(widget: SeenWidget, title: str, items: list[Any]) -> Iterator[Table]:
    records = [item if isinstance(item, dict) else {"": _brief(item)} for item in items]
    table = _table(widget, title, records)
    table.key = _key(title, table.columns)
    yield table
    children: dict[str, list[dict[str, Any]]] = {}
    for row, record in enumerate(records):
        for key, value in record.items():
            if isinstance(value, list) and value and isinstance(value[0], dict):
                parent = {title.removesuffix("s"): table.name(row)}
                children.setdefault(key, []).extend(item | parent for item in value if isinstance(item, dict))
    for key, rows in list(children.items())[:MAX_COLUMNS]:
        yield from _from_list(widget, words(key), rows)


def _as_rows(title: str, record: dict[str, Any]) -> list[dict[str, Any]]:
    """An object that maps names to like values, as the list that it stands for."""
    values = list(record.values())
    if len(values) < 2 or name_of(record):
        return []
    if all(
        isinstance(value, dict) and 2 * len(value.keys() & values[0].keys()) > len(value) for value in values
    ):
        return [{"": _spoken(key)} | value for key, value in record.items()]
    types = {float if type(value) is int else type(value) for value in values}
    if types == {bool}:
        return [{"": _spoken(key), "enabled": value} for key, value in record.items()]
    measured = types == {str} and all(magnitude(value) is not None for value in values)
    if types == {float} or measured or (types in ({str}, {list}) and re.search(r"[^s]s$", title)):
        return [{"": _spoken(key), title: value} for key, value in record.items()]
    return []


def _spoken(key: str) -> str:
    return words(key) if re.fullmatch(r"[a-z]{2,}(?:[A-Z_][a-z]+)+", key) else key


def _from_object(widget: SeenWidget, title: str, record: dict[str, Any]) -> Iterator[Table]:
    plain = {key: value for key, value in record.items() if not isinstance(value, dict | list)}
    if plain:
        table = _table(widget, title, [plain])
        table.is_record = True
        table.key = next((column for column in table.columns if column.heading in NAME_FIELDS), None)
        yield table
    numbers = {words(key): value for key, value in plain.items() if type(value) is int}
    for key, value in record.items():
        heading = words(key)
        if isinstance(value, dict) and value and not (rows := _as_rows(heading, value)):
            yield from _from_object(widget, f"{title} {heading}".strip(), value)
        elif isinstance(value, dict | list):
            items = value if isinstance(value, list) else value and rows
            first, *nested = _from_list(widget, heading, list(items))
            if stated := numbers.get(f"total {heading}") or numbers.get(f"{heading.removesuffix('s')} count"):
                first.total = max(first.size, stated)
            yield from (first, *nested)


class Panel:
    """One widget's state as tables, with the text by which a question may refer to it."""

    def __init__(self, widget: SeenWidget) -> None:
        self.widget = widget
        self.tables = list(_from_object(widget, "", widget.state))
        columns = [column for table in self.tables for column in table.columns]
        self.labels = [widget.label, widget.widget_type]
        self.headings = [
            *self.labels,
            *(table.title for table in self.tables),
            *(each.heading for each in columns),
        ]
        self.values = [text for column in columns for text in column.texts]
        self.values += [problem.message for problem in widget.problems]
