"""A query's operation, run by the database. Its result comes with a small table from which to word it."""

from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

from ...tables import queries
from ...tables.cells import Cell
from ...tables.clock import MONTHS
from ...tables.queries import Filter, First, Query, Result, Rows
from ...tables.tables import Table
from ...tables.terms import terms
from . import words
from .rows import EVERY, Sql, Unanswerable, chained, masked, sql
from .selecting import Selector, both, other_than

# Of a selection or of groups, the first that are fetched. The rest are only counted.
MAX_ROWS = 100
_MONTHS = set(terms(" ".join(MONTHS)))
# As `queries.ranked_groups` orders them. Rows are grouped before their texts are tidied, which is slow.
GROUPS = """
    SELECT name, amount, count(*) OVER (), count(*) OVER (PARTITION BY amount)
    FROM (SELECT {} AS name, round(coalesce(sum(amount), 0)::numeric, 6) AS amount
          FROM ({}) untidy WHERE {} GROUP BY 1) groups
    ORDER BY amount {}, {} LIMIT {}
"""


@dataclass
class _Run:
    selector: Selector
    query: Query
    # The column that names the rows, if one does.
    key: str
    # By their keys, the rows that were fetched.
    fetched: dict[object, tuple[Any, ...]] = field(default_factory=dict)
    selections: dict[object, Rows] = field(default_factory=dict)

    def __post_init__(self) -> None:
        self.source = self.selector.source

    @cached_property
    def chosen(self) -> Sql:
        return self.selector.selected(self.query.where, self.query.pick)

    def count(self, where: Sql) -> int:
        return self.source.one(Sql("count(*)"), where)[0]

    def rows(self, where: Sql, most: int = MAX_ROWS) -> Rows:
        found = self.source.first(where, most)
        self.fetched |= {key: tuple(values) for key, *values in found}
        places = {key: place for place, key in enumerate(self.fetched)}
        return First((places[row[0]] for row in found), self.count(where) if len(found) == most else None)

    def remember(self, where: tuple[Filter, ...], pick: queries.Pick | None = None) -> Rows:
        """For the wording, which selects these rows again."""
        if (where, pick) not in self.selections:
            is_own = (where, pick) == (self.query.where, self.query.pick)
            self.selections[where, pick] = self.rows(self.chosen if is_own else self.selector.selected(where))
        return self.selections[where, pick]

    def cell_texts(self, name: str, rows: Rows) -> list[str]:
        place, fetched = list(self.source.columns).index(name), list(self.fetched.values())
        return [cell.text for cell in self.source.column(name, [fetched[row][place] for row in rows]).cells]

    def show(self) -> Result | None:
        name = self.query.column
        rows = self.rows(both(self.chosen, other_than(self.selector.is_empty(name))))
        if not rows and self.count(self.chosen):
            return None
        return Result(tuple(dict.fromkeys(self.cell_texts(name, rows))), rows)

    def row(self) -> Result | None:
        rows = self.rows(self.chosen, 1)[:1]
        return Result(tuple(self.cell_texts(n, rows)[0] for n in self.source.columns), rows) if rows else None

    def counted(self) -> Result:
        # Only a few are named, and to find the first of many could mean sorting them all.
        count = self.count(self.chosen)
        is_few = self.key and 0 < count < MAX_ROWS
        return Result((count,), self.rows(self.chosen) if is_few else First((), count))

    def figures(self, name: str, where: Sql) -> tuple[int, float, float, float] | None:
        """How many numbers there are, their sum, the highest and the lowest."""
        if self.source.columns[name].kind == "number":
            what = sql("count({}), sum({}), max({}), min({})", *[self.source[name]] * 4)
            count, *others = self.source.one(what, where)
            return (count, float(others[0]), float(others[1]), float(others[2])) if count else None
        tally = self.selector.tally(name, where)
        cells = self.selector.measured(name, [value for value, _ in tally]).cells
        pairs = [(c.number, n) for c, (_, n) in zip(cells, tally, strict=True) if c.number is not None]
        if not pairs:
            return None
        return sum(n for _, n in pairs), sum(x * n for x, n in pairs), max(pairs)[0], min(pairs)[0]

    def combined(self) -> Result | None:
        if not (figures := self.figures(self.query.column, self.chosen)):
            return None
        count, total, *_ = figures
        return Result(
            (round(total if self.query.operation == "sum" else total / count, 6),), First((), count)
        )

    def amount(self, where: Sql) -> float | None:
        if not self.query.column:
            return self.count(where)
        figures = self.figures(self.query.column, where)
        return round(figures[1], 6) if figures else None

    def difference(self) -> Result | None:
        query = self.query
        if not query.other:
            figures = self.figures(query.column, self.chosen)
            return queries.apart(figures[2], figures[3], First((), figures[0])) if figures else None
        if not (rows := self.remember(query.where, query.pick)):
            return None
        self.remember(query.where)
        rows += self.remember((query.other,))
        return queries.apart(self.amount(self.chosen), self.amount(self.selector.passing(query.other)), rows)

    def _addend(self) -> Sql:
        name = self.query.column
        if not name or self.source.columns[name].kind == "number":
            return self.source[name] if name else Sql("1")
        values = [value for value, _ in self.selector.tally(name, self.chosen)]
        numbers = [cell.number and float(cell.number) for cell in self.selector.measured(name, values).cells]
        lookup = sql("array_position({}, {})", values, self.source[name])
        return sql("({}::float8[])[{}]", numbers, lookup) if any(numbers) else Sql("0")

    def grouped(self) -> Result | None:
        query, source, name = self.query, self.source, Sql("name")
        what = sql("{} AS name, sum({}) AS amount", source[query.by], self._addend())
        untidy = source.select(what, self.chosen, "GROUP BY 1")
        direction = Sql("ASC" if query.operation == "rarest" else "DESC")
        if self.selector.is_text(query.by):
            parts = (
                words.tidy(name),
                untidy,
                other_than(words.is_blank(name)),
                direction,
                Sql('name COLLATE "C"'),
            )
        else:
            parts = name, untidy, Sql("name IS NOT NULL"), direction, name
        if not (found := source.fetch(sql(GROUPS, *parts, MAX_ROWS))):
            return None
        _, best, count, tied = found[0]
        if query.operation == "distinct":
            return Result((count,), ())
        if query.operation != "group":
            found, count = [group for group in found if group[1] == best], tied
        number = float if query.column else int
        amounts = [(masked(source.text(query.by, value)), number(amount)) for value, amount, *_ in found]
        groups = queries.ranked_groups(amounts, query)
        return Result(tuple(text for text, _ in groups), (), First(groups, count))

    def tested(self) -> Result | None:
        query, selector, other = self.query, self.selector, self.query.other
        rows = self.remember(query.where, query.pick)
        if other and other.column:
            unknown = len(rows) == 1 and other.test != "empty" and not self.cell_texts(other.column, rows)[0]
            if not rows or unknown:
                return None
        if other and other.anchor:
            self.remember((other.anchor,))
        passing = selector.passing(other) if other else EVERY
        decides = both(self.chosen, other_than(passing) if query.operation == "all" else passing)
        deciding = self.rows(decides) if other or query.operation == "all" else rows
        verdict = bool(deciding) == (query.operation == "any")
        unanimous = bool(other) and query.operation == "all" and verdict
        limited = [selector.is_unread(test.column) for test in (*query.where, other) if test and test.bounds]
        among = self.chosen if other else selector.selected(query.where[:-1])
        if limited and self.count(unread := both(among, chained(" OR ", limited))):
            deciding = self.rows(both(decides, other_than(unread)))
            if not deciding or query.pick:
                return Result((), deciding or rows, unanimous=unanimous)
        return Result((verdict,), deciding or rows, unanimous=unanimous)

    def absent(self) -> Result:
        """Only if no column mentions it."""
        texts = self.query.where[0].texts
        own = [term for text in texts for term in terms(text)]
        is_date = all(term[0].isdigit() or term in _MONTHS for term in own)
        kinds = {"text": True, "number": any(term[0].isdigit() for term in own), "date": is_date}
        for name, column in self.source.columns.items():
            if kinds[column.kind] and self.count(self.selector.passing(Filter(name, "has", texts))):
                raise Unanswerable()
        return Result((False,), ())

    def excerpt(self, page: list[tuple[Any, ...]]) -> Table:
        """A row of the page is added, so that it is empty only if the list is."""
        like, rows = self.selector.like, [*self.fetched.values(), *page[:1]]
        columns = {}
        for place, name in enumerate(self.source.columns):
            cells = self.source.column(name, [row[place] for row in rows]).cells
            columns[name] = replace(like.columns[name], cells=cells)
        key = columns.get(self.key) or replace(like.key, cells=[Cell("", "empty")] * len(rows))
        # A row's place here is not its place in the list, so it cannot be called by that.
        key.cells = [c if c.text else c._replace(spelt=f"one with no {key.heading}") for c in key.cells]
        table = replace(like, columns=columns, size=len(rows), total=len(rows), selections=self.selections)
        table.key = key
        return table


def run(
    selector: Selector, query: Query, key: str, page: list[tuple[Any, ...]]
) -> tuple[Table, Result | None]:
    """As `queries.run` would give for all of the rows, but that long lists are cut."""
    running = _Run(selector, query, key)
    ways = {
        "show": running.show,
        "row": running.row,
        "count": running.counted,
        "sum": running.combined,
        "average": running.combined,
        "difference": running.difference,
        "all": running.tested,
        "any": running.tested,
        "absent": running.absent,
    }
    result = ways.get(query.operation, running.grouped)()
    return running.excerpt(page), result
