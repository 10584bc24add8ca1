"""The query language. Rows are filtered, perhaps one is picked, and an operation gives the result."""

import operator
from collections import defaultdict
from collections.abc import Iterable, Sized
from statistics import fmean
from typing import Literal, NamedTuple, Optional, TypeVar

from .tables import Column, Table
from .terms import terms

T = TypeVar("T")
Rows = tuple[int, ...]
Value = str | float | bool

COMPARE = {"<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge}
POSITIONS = ("before", "after", "previous", "next")


class Filter(NamedTuple):
    """A test of a column's cells: against `texts`, `bounds`, or the row that `anchor` selects.

    "has" wants every word of one of the texts. The tests of position have an anchor and no column.
    """

    column: str
    test: Literal[
        "is",
        "has",
        "empty",
        "flag",
        "<",
        "<=",
        ">",
        ">=",
        "between",
        "same",
        "before",
        "after",
        "previous",
        "next",
    ]
    texts: tuple[str, ...] = ()
    bounds: tuple[float, ...] = ()
    anchor: Optional["Filter"] = None
    negated: bool = False


class Pick(NamedTuple):
    """The row in a place from one end: of the list, or of a column's order. Rows that tie are all picked."""

    end: Literal["first", "last", "lowest", "highest"]
    column: str = ""
    place: int = 1


class Query(NamedTuple):
    """`other` is what "all" and "any" test the rows for, and the second side of a "difference"."""

    table: str
    operation: Literal[
        "show", "row", "count", "distinct", "sum", "average", "commonest", "rarest", "group", "difference",
        "all", "any", "absent",
    ]  # fmt: skip
    column: str = ""
    where: tuple[Filter, ...] = ()
    pick: Pick | None = None
    other: Filter | None = None
    by: str = ""


class Result(NamedTuple):
    values: tuple[Value, ...]
    rows: Rows
    groups: tuple[tuple[str, float], ...] = ()
    # Whether every row passed the test of an "all".
    unanimous: bool = False


class First(tuple[T, ...]):
    """The first rows or groups of `size`. The others were counted, and not fetched."""

    size: int

    def __new__(cls, items: Iterable[T] = (), size: int | None = None) -> "First[T]":
        first = super().__new__(cls, items)
        first.size = len(first) if size is None else size
        return first

    def __add__(self, other: tuple[T, ...]) -> "First[T]":  # type: ignore[override]
        return First((*self, *other), self.size + size_of(other))


def size_of(items: Sized) -> int:
    return items.size if isinstance(items, First) else len(items)


def _numbered(column: Column, rows: Rows) -> dict[int, float]:
    return {row: number for row in rows if (number := column.cells[row].number) is not None}


def _relative(table: Table, test: Filter, anchors: Rows) -> list[int]:
    first, last = anchors[0], anchors[-1]
    if test.test in POSITIONS:
        before, after = list(range(first)), list(range(last + 1, table.size))
        return {"before": before, "previous": before[-1:], "after": after, "next": after[:1]}[test.test]
    cells = table.columns[test.column].cells
    own = cells[first]
    if len(anchors) > 1 or not own.text:
        return []
    if test.test == "same":
        return [row for row, cell in enumerate(cells) if cell.text == own.text and row != first]
    return [] if own.number is None else _passing(table, Filter(test.column, test.test, bounds=(own.number,)))


def _passing(table: Table, test: Filter) -> list[int]:
    if test.anchor:
        anchors = select(table, (test.anchor,))
        return _relative(table, test, anchors) if anchors else []
    column = table.columns[test.column]
    if test.test == "empty":
        return [row for row, cell in enumerate(column.cells) if bool(cell.text) == test.negated]
    if test.test in ("is", "has"):
        fitting = set(test.texts)
        if test.test == "has":
            wanted = [set(terms(text)) for text in test.texts]
            fitting = {text for text in column.texts if any(each <= set(terms(text)) for each in wanted)}
        return [row for row, cell in enumerate(column.cells) if (cell.text in fitting) != test.negated]
    numbers = _numbered(column, tuple(range(table.size)))
    if column.kind == "coded" and test.bounds[0] == round(test.bounds[0], 3):
        numbers = {row: round(number, 3) for row, number in numbers.items()}
    if test.test == "flag":
        return [row for row, number in numbers.items() if bool(number) != test.negated]
    if test.test == "between":
        return [row for row, number in numbers.items() if test.bounds[0] <= number <= test.bounds[1]]
    return [row for row, number in numbers.items() if COMPARE[test.test](number, test.bounds[0])]


def _picked(table: Table, rows: Rows, pick: Pick) -> Rows:
    if not pick.column:
        ordered = rows if pick.end == "first" else rows[::-1]
        return ordered[pick.place - 1 : pick.place]
    numbers = _numbered(table.columns[pick.column], rows)
    ranked = sorted(set(numbers.values()), reverse=pick.end == "highest")[pick.place - 1 : pick.place]
    return tuple(row for row, number in numbers.items() if number in ranked)


def select(table: Table, where: tuple[Filter, ...], pick: Pick | None = None) -> Rows:
    """Remembered, because the many readings of one question share few selections."""
    if (rows := table.selections.get((where, pick))) is None:
        if pick:
            rows = _picked(table, select(table, where), pick)
        elif len(where) > 1:
            rows = tuple(sorted(set(select(table, where[:1])) & set(select(table, where[1:]))))
        else:
            rows = tuple(_passing(table, where[0]) if where else range(table.size))
        table.selections[where, pick] = rows
    return rows


def _amount(table: Table, column: str, rows: Rows) -> float | None:
    """The rows' sum, or with no column their count."""
    if not column:
        return len(rows)
    numbers = _numbered(table.columns[column], rows)
    return round(sum(numbers.values()), 6) if numbers else None


def ranked_groups(amounts: Iterable[tuple[str, float]], query: Query) -> list[tuple[str, float]]:
    sign = 1 if query.operation == "rarest" else -1
    return sorted(amounts, key=lambda group: (sign * group[1], group[0]))


def _grouped(table: Table, query: Query, rows: Rows) -> Result | None:
    members: dict[str, Rows] = defaultdict(tuple)
    for row in rows:
        if text := table.columns[query.by].cells[row].text:
            members[text] += (row,)
    amounts = {text: _amount(table, query.column, own) or 0 for text, own in members.items()}
    groups = ranked_groups(amounts.items(), query)
    if not groups:
        return None
    if query.operation == "distinct":
        return Result((len(groups),), rows)
    if query.operation != "group":
        groups = [group for group in groups if group[1] == groups[0][1]]
    names = tuple(text for text, _ in groups)
    return Result(names, tuple(sorted(row for name in names for row in members[name])), tuple(groups))


def _tested(table: Table, query: Query, rows: Rows) -> Result | None:
    """The rows are those that decide it. What rows out of sight could overturn has no value."""
    passing = set(select(table, (query.other,))) if query.other else set(rows)
    if query.other and query.other.column:
        cells = table.columns[query.other.column].cells
        unknown = query.other.test != "empty" and not all(cells[row].text for row in rows)
        if not rows or (unknown and len(rows) == 1):
            return None
    if query.operation == "all":
        deciding = tuple(row for row in rows if row not in passing)
        verdict = not deciding
    else:
        deciding = tuple(row for row in rows if row in passing)
        verdict = bool(deciding)
    # A cell such as "TBD" neither passes a limit nor fails it.
    limited = [table.columns[test.column] for test in (*query.where, query.other) if test and test.bounds]
    among = rows if query.other else select(table, query.where[:-1])
    unread = {row for row in among for column in limited if column.cells[row].number is None}
    deciding = tuple(row for row in deciding if row not in unread)
    complete = (table.whole or names_rows(table, query)) and not unread
    certain = complete or (deciding and not query.pick)
    unanimous = bool(query.other) and query.operation == "all" and verdict
    return Result((verdict,) if certain else (), deciding or rows, unanimous=unanimous)


def names_rows(table: Table, query: Query) -> bool:
    """Whether it is about rows that it names, which are the same however many others there are."""
    return any(
        test.column == table.key.name and test.test == "is" and not test.negated for test in query.where
    )


def _difference(table: Table, query: Query, rows: Rows) -> Result | None:
    """Between two selections, or else between the ends of a column."""
    if query.other:
        others = select(table, (query.other,))
        amounts = [_amount(table, query.column, each) for each in (rows, others)]
    else:
        others, numbers = (), _numbered(table.columns[query.column], rows).values()
        amounts = [max(numbers, default=None), min(numbers, default=None)]
    return apart(amounts[0], amounts[1], rows + others)


def apart(first: float | None, second: float | None, rows: Rows) -> Result | None:
    if first is None or second is None:
        return None
    return Result((round(abs(first - second), 6),), rows, (("", first), ("", second)))


def columns_in(query: Query) -> set[str]:
    tests = [*query.where, *filter(None, [query.other])]
    names = {query.column, query.by, query.pick.column if query.pick else ""}
    return names.union(each.column for test in tests for each in (test, test.anchor) if each) - {""}


def fits(table: Table, query: Query) -> bool:
    """Whether a query from earlier can still run, now that the screen may have changed."""
    return query.table == table.id and columns_in(query) <= table.columns.keys()


def run(table: Table, query: Query) -> Result | None:
    """None if the table cannot say, as when the cell is empty."""
    rows, operation = select(table, query.where, query.pick), query.operation
    if operation == "show":
        cells = table.columns[query.column].cells
        filled = tuple(row for row in rows if cells[row].text)
        if rows and not filled:
            return None
        return Result(tuple(dict.fromkeys(cells[row].text for row in filled)), filled)
    if operation == "count":
        stated = table.total if not query.where and table.total else 0
        return Result((max(len(rows), stated),), rows)
    if operation in ("all", "any"):
        return _tested(table, query, rows)
    if operation == "absent":
        return Result((False,) if table.whole else (), ())
    if not rows:
        return None
    if operation == "row":
        return Result(tuple(column.cells[rows[0]].text for column in table.columns.values()), rows[:1])
    if operation == "difference":
        return _difference(table, query, rows)
    if operation in ("sum", "average"):
        numbers = _numbered(table.columns[query.column], rows)
        combine = sum if operation == "sum" else fmean
        return Result((round(combine(numbers.values()), 6),), tuple(numbers)) if numbers else None
    return _grouped(table, query, rows)
