"""Statements around a queryset. They are read-only, and share one time limit."""

import re
import time
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from datetime import date, datetime
from typing import Any

from django.db import DatabaseError, connections, transaction
from django.db.models import F, QuerySet

from samepage_core.redaction import MASK, redact_text

from ...options import options
from ...tables import cells
from ...tables.clock import EPOCH, Clock
from ...tables.tables import Column, column_of
from ..finding.printed import Printed

# The settings last until the transaction ends. Compiling a plan takes longer than these statements do.
LIMITS = "SET LOCAL transaction_read_only = on; SET LOCAL jit = off; SET LOCAL statement_timeout = {:d}"
_CARD = re.compile(r"(?<![\d.])[2-6](?:[ -]?\d){12,18}(?!\d)")


class Unanswerable(Exception):
    """The database cannot say, or not within the limits."""


class OutOfTime(Unanswerable):
    pass


@contextmanager
def undone(alias: str) -> Iterator[None]:
    with transaction.atomic(alias):
        yield
        transaction.set_rollback(True, alias)


@contextmanager
def read_only(alias: str, seconds: float | None = None) -> Iterator[None]:
    with undone(alias):
        with connections[alias].cursor() as cursor:
            for setting in LIMITS.format(max(int((seconds or options().QUERY_SECONDS) * 1000), 1)).split(";"):
                cursor.execute(setting)
        yield


@dataclass(frozen=True)
class Sql:
    """A part of a statement, with the columns of the queryset that it reads."""

    text: str
    params: tuple[object, ...] = ()
    reads: frozenset[str] = frozenset()


def sql(form: str, *parts: object) -> Sql:
    """Each `{}` takes a part. One that is no `Sql` is a value, and is passed as a parameter."""
    filled = [part if isinstance(part, Sql) else Sql("%s", (part,)) for part in parts]
    params = tuple(param for part in filled for param in part.params)
    reads = frozenset[str]().union(*(part.reads for part in filled))
    return Sql(form.format(*(part.text for part in filled)), params, reads)


def chained(separator: str, parts: Sequence[Sql]) -> Sql:
    return sql(separator.join(["({})"] * len(parts)), *parts)


def _named(alias: str) -> Sql:
    return Sql(alias, reads=frozenset([alias]))


EVERY, NONE = Sql("TRUE"), Sql("FALSE")
# A row's primary key, and its place in the list.
KEY, PLACE = _named("sp_key"), _named("sp_place")


def _masked_card(found: re.Match[str]) -> str:
    digits = [int(digit) for digit in reversed(re.sub(r"\D", "", found[0]))]
    luhn = sum(digits[::2]) + sum(sum(divmod(2 * digit, 10)) for digit in digits[1::2])
    return found[0] if luhn % 10 else MASK


def masked(text: str) -> str:
    """As it would have been, had the browser read it."""
    return _CARD.sub(_masked_card, redact_text(text))


def _number_of(value: Any) -> float:
    if not isinstance(value, date):
        return float(value)
    moment = value if isinstance(value, datetime) else datetime(value.year, value.month, value.day)
    return (moment - EPOCH).total_seconds()


@dataclass(eq=False)
class Source:
    """A queryset as a subquery, so that its own joins, groups and `distinct` keep their meaning."""

    queryset: QuerySet
    columns: Mapping[str, Printed]
    clock: Clock
    # What is left of the time limit. In a list, so that sources made from this one draw on it too.
    seconds: list[float] = field(default_factory=lambda: [options().QUERY_SECONDS])

    def __post_init__(self) -> None:
        self.aliases = {name: f"sp_{place}" for place, name in enumerate(self.columns)}

    def __getitem__(self, name: str) -> Sql:
        if name not in self.aliases:
            raise Unanswerable()
        return _named(self.aliases[name])

    def _ordered(self, backwards: bool) -> QuerySet:
        """With the key last, so that the order from one end is the reverse of that from the other."""
        query = self.queryset.query
        own = query.order_by or (query.default_ordering and self.queryset.model._meta.ordering) or ()
        rows = self.queryset.order_by(*own, "pk")
        return rows.reverse() if backwards else rows

    def _inner(self, reads: frozenset[str], order: int) -> Sql:
        if PLACE.text in reads:
            inner = self._inner(reads - {PLACE.text}, 1)
            numbered = sql("SELECT *, row_number() OVER () AS sp_place FROM ({}) numbered", inner)
            return sql("{} ORDER BY sp_place DESC", numbered) if order < 0 else numbered
        rows = self._ordered(order < 0) if order else self.queryset.order_by()
        wanted = {alias: self.columns[n].expression for n, alias in self.aliases.items() if alias in reads}
        query = rows.values(sp_key=F("pk"), **wanted).query
        text, params = query.get_compiler(rows.db, elide_empty=False).as_sql()
        return Sql(text, tuple(params))

    def select(self, what: Sql, where: Sql = EVERY, rest: str = "", order: int = 0) -> Sql:
        """`order` is 1 for the list's own, and -1 for its reverse."""
        inner = self._inner(what.reads | where.reads, order)
        whole = sql(f"SELECT {{}} FROM ({{}}) listed WHERE {{}} {rest}", what, inner, where)
        return Sql(whole.text, whole.params)

    def fetch(self, statement: Sql) -> list[tuple[Any, ...]]:
        alias, started = self.queryset.db, time.monotonic()
        if connections[alias].vendor != "postgresql":
            raise Unanswerable()
        if self.seconds[0] <= 0:
            raise OutOfTime()
        try:
            with read_only(alias, self.seconds[0]), connections[alias].cursor() as cursor:
                cursor.execute(statement.text, statement.params)  # type: ignore[arg-type]
                return cursor.fetchall()
        except DatabaseError as error:
            was_cancelled = getattr(error.__cause__, "sqlstate", "") == "57014"
            raise (OutOfTime if was_cancelled else Unanswerable)() from error
        finally:
            self.seconds[0] -= time.monotonic() - started

    def one(self, what: Sql, where: Sql = EVERY) -> tuple[Any, ...]:
        return self.fetch(self.select(what, where))[0]

    def first(self, where: Sql, limit: int, skip: int = 0) -> list[tuple[Any, ...]]:
        """Each row's key and then its columns, in the list's order."""
        what = chained(", ", [KEY, *map(self.__getitem__, self.columns)])
        return self.fetch(self.select(what, where, f"LIMIT {limit:d} OFFSET {skip:d}", order=1))

    def text(self, name: str, value: object) -> str:
        """As the page prints it."""
        column = self.columns[name]
        if value not in column.printed:
            column.printed[value] = "" if value is None else cells.text_of(column.show(value))
        return column.printed[value]

    def column(self, name: str, values: Sequence[Any], masks: bool = True) -> Column:
        """Typed as a column of the page is, but a number or a date is never misread."""
        texts = {value: self.text(name, value) for value in set(values)}
        kind = self.columns[name].kind
        if masks and kind == "text":
            texts = {value: masked(text) for value, text in texts.items()}
        column = column_of(name, [texts[value] for value in values], self.clock)
        if kind != "text":
            column.kind = "coded" if (kind, column.kind) == ("number", "coded") else kind
            column.cells = [
                cell if value is None else cell._replace(kind=column.kind, number=_number_of(value))
                for cell, value in zip(column.cells, values, strict=True)
            ]
        return column
