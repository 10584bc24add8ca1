"""Filters and picks as conditions, with the meaning that they have in `rag.tables.queries`."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from decimal import Decimal
from typing import Any

from ...tables.cells import EMPTY
from ...tables.clock import moment_of
from ...tables.queries import POSITIONS, Filter, Pick, select
from ...tables.tables import Column, Table
from ...tables.terms import terms
from . import words
from .rows import EVERY, KEY, NONE, PLACE, Source, Sql, Unanswerable, chained, sql

# What only memory can read, such as a word's stem or the number in a code, is read of this many values.
MAX_VALUES = 20_000
# The first and last moments that Python has dates for.
EARLIEST, LATEST = -62_135_596_800, 253_402_300_799


def both(*conditions: Sql) -> Sql:
    return chained(" AND ", conditions or [EVERY])


def other_than(condition: Sql) -> Sql:
    return sql("({}) IS NOT TRUE", condition)


def _figures(text: str) -> list[float]:
    return [float(term) for term in terms(text) if re.fullmatch(r"[0-9]+(?:\.[0-9]+)?", term)]


@dataclass
class Selector:
    """`like` says of what kind each column is."""

    source: Source
    like: Table

    def is_text(self, name: str) -> bool:
        if name not in self.source.columns:
            raise Unanswerable()
        return self.source.columns[name].kind == "text"

    def tally(self, name: str, where: Sql) -> list[tuple[Any, int]]:
        """Each different value, and how often it comes."""
        what = sql("{}, count(*)", self.source[name])
        found = self.source.fetch(self.source.select(what, where, f"GROUP BY 1 LIMIT {MAX_VALUES + 1}"))
        if len(found) > MAX_VALUES:
            raise Unanswerable()
        return found

    def measured(self, name: str, values: Sequence[Any]) -> Column:
        """The numbers in texts, which must be of the kind and in the unit that the question was read by."""
        like, column = self.like.columns[name], self.source.column(name, values, masks=False)
        kinds = {like.kind, column.kind} - {"empty"}
        if (len(kinds) > 1 and kinds != {"number", "coded"}) or (column.texts and column.form != like.form):
            raise Unanswerable()
        return column

    def among(self, name: str, values: Sequence[Any]) -> Sql:
        known = [value for value in values if value is not None]
        return sql("{} = ANY({})", self.source[name], known) if known else NONE

    def in_memory(self, name: str, where: Sql, test: Filter | None = None, pick: Pick | None = None) -> Sql:
        labels = self.source.columns[name].labels
        is_flag = test and test.test == "flag" and labels
        values = list(labels) if is_flag else [value for value, _ in self.tally(name, where)]
        if test and test.texts:
            column = self.source.column(name, values, masks=False)
        else:
            column = self.measured(name, values)
        table = Table("", "", {name: column}, len(values))
        return self.among(name, [values[row] for row in select(table, (test,) if test else (), pick)])

    def is_empty(self, name: str) -> Sql:
        value = self.source[name]
        return words.is_blank(value) if self.is_text(name) else sql("{} IS NULL", value)

    def is_unread(self, name: str) -> Sql:
        """Of a cell that has no number to compare."""
        if not self.is_text(name):
            return self.is_empty(name)
        return other_than(self.in_memory(name, EVERY, Filter(name, ">=", bounds=(float("-inf"),))))

    def _worded(self, test: Filter) -> Sql:
        name, value = test.column, self.source[test.column]
        if not self.is_text(name):
            return self.in_memory(name, self._near(test), test)
        if test.test == "is":
            texts = [text for text in test.texts if text.lower() not in EMPTY]
            return words.is_one_of(value, texts) if texts else NONE
        likely = [both(*(words.may_have_any(value, [t]) for t in terms(text))) for text in test.texts]
        return self.in_memory(name, chained(" OR ", likely), test)

    def _near(self, test: Filter) -> Sql:
        """Narrows the numbers or dates that could be printed as the test's texts."""
        name, cells = test.column, self.like.columns[test.column].cells
        known = {cell.text: cell.number for cell in cells if cell.number is not None}
        if test.test == "is" and known.keys() >= set(test.texts):
            return self.among(name, [self._bound(name, known[text]) for text in test.texts])
        is_plain = all(_figures(text) == [abs(number)] for text, number in known.items())
        wanted = [_figures(text) for text in test.texts]
        if self.source.columns[name].kind == "number" and is_plain and all(wanted):
            return sql("abs({}) = ANY({})", self.source[name], [self._bound(name, own[0]) for own in wanted])
        return EVERY

    def _bound(self, name: str, number: float) -> object:
        if self.source.columns[name].kind == "date":
            return moment_of(min(max(number, EARLIEST), LATEST))
        return Decimal(repr(number))

    def _limited(self, test: Filter) -> Sql:
        name, value = test.column, self.source[test.column]
        if self.is_text(name) or test.test == "flag":
            return self.in_memory(name, EVERY, test)
        bounds = [self._bound(name, bound) for bound in test.bounds]
        if test.test == "between":
            return sql("{} BETWEEN {} AND {}", value, *bounds)
        return sql(
            {"<": "{} < {}", "<=": "{} <= {}", ">": "{} > {}", ">=": "{} >= {}"}[test.test], value, *bounds
        )

    def _relative(self, test: Filter, anchors: Sql) -> Sql:
        source = self.source
        if test.test in POSITIONS:
            first, last = source.one(sql("min({}), max({})", PLACE, PLACE), anchors)
            if first is None:
                return NONE
            forms = {
                "before": "{} < {}",
                "previous": "{} = {} - 1",
                "after": "{} > {}",
                "next": "{} = {} + 1",
            }
            return sql(forms[test.test], PLACE, first if test.test in ("before", "previous") else last)
        name = test.column
        found = source.fetch(source.select(sql("{}, {}", KEY, source[name]), anchors, "LIMIT 2"))
        if len(found) != 1:
            return NONE
        ((key, value),) = found
        if test.test == "same":
            (own,) = source.column(name, [value], masks=False).cells
            alike = self._worded(Filter(name, "is", (own.text,))) if self.is_text(name) else None
            return both(alike or self.among(name, [value]), sql("{} <> {}", KEY, key))
        (own,) = self.measured(name, [value]).cells
        return NONE if own.number is None else self._limited(Filter(name, test.test, bounds=(own.number,)))

    def passing(self, test: Filter) -> Sql:
        if test.anchor:
            return self._relative(test, self.passing(test.anchor))
        if test.test == "empty":
            condition = self.is_empty(test.column)
        elif test.test in ("is", "has"):
            condition = self._worded(test._replace(negated=False)) if test.texts else NONE
        else:
            return self._limited(test)
        return other_than(condition) if test.negated else condition

    def _picked(self, where: Sql, pick: Pick) -> Sql:
        source, name = self.source, pick.column
        if not name:
            rest, order = f"LIMIT 1 OFFSET {pick.place - 1:d}", 1 if pick.end == "first" else -1
            found = source.fetch(source.select(KEY, where, rest, order))
            return sql("{} = {}", KEY, found[0][0]) if found else NONE
        if self.is_text(name):
            return self.in_memory(name, where, pick=pick)
        end, beyond = ("max({})", "{} < {}") if pick.end == "highest" else ("min({})", "{} > {}")
        left = where
        for _ in range(pick.place):
            (value,) = source.one(sql(end, source[name]), left)
            if value is None:
                return NONE
            left = both(where, sql(beyond, source[name], value))
        return self.among(name, [value])

    def selected(self, where: Sequence[Filter], pick: Pick | None = None) -> Sql:
        condition = both(*map(self.passing, where))
        return both(condition, self._picked(condition, pick)) if pick else condition
