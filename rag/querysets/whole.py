"""A table of the page, joined to the queryset that has all of its rows."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from urllib.parse import quote

from ..tables.cells import Cell
from ..tables.clock import Clock
from ..tables.queries import Filter, Query, Result, columns_in
from ..tables.tables import Column, Table
from ..tables.terms import terms
from .finding.listings import Listing
from .matching import FEWEST_PAIRED, Match, match
from .sampling import Row, added_rows
from .sql import running
from .sql.rows import EVERY, Source, Sql, Unanswerable, masked
from .sql.selecting import Selector

# The browser reads no more of a table than this.
MAX_PAGE_ROWS = 1000
SAMPLED_ROWS, SPARE_ROWS = 100, 50
MAX_LINKS = 20
# In a row, beside its columns.
PK = ""


@dataclass(eq=False)
class WholeTable:
    shown: Table
    source: Source
    # The page as it is now, each row with its place in `shown` if it is there.
    page: list[tuple[Row, int | None]]
    # The rows around the page.
    spare: list[Row]
    outcomes: dict[Query, tuple[Table, Result | None]] = field(default_factory=dict)

    @cached_property
    def like(self) -> Table:
        """Says of what kind each column is. A sample takes its place."""
        return self._table(self.page)

    def _computed(self, column: Column, rows: Sequence[tuple[Row, int | None]]) -> Column:
        """Rows that are not on screen borrow a cell, so that a question can still be about this column."""
        cells = column.cells or [Cell("", "empty")]
        own = [cells[row % len(cells) if at is None else at] for row, (_, at) in enumerate(rows)]
        if column is self.shown.key:
            own = [Cell("", "empty") if at is None else cell for cell, (_, at) in zip(own, rows, strict=True)]
        return replace(column, cells=own)

    def _table(self, rows: Sequence[tuple[Row, int | None]]) -> Table:
        if not self.is_all_stored:
            paired = {at for _, at in rows}
            rows = [*rows, *(({}, at) for at in range(self.shown.size) if at not in paired)]
        columns = {
            name: self.source.column(name, [row.get(name) for row, _ in rows])
            if name in self.source.columns
            else self._computed(column, rows)
            for name, column in self.shown.columns.items()
        }
        table = replace(self.shown, columns=columns, size=len(rows), total=len(rows), selections={})
        table.key = columns[self.shown.key.name]
        return table

    @property
    def is_all_stored(self) -> bool:
        return len(self.source.columns) == len(self.shown.columns)

    @cached_property
    def key(self) -> str:
        """The column that names rows which are not on screen, if any does."""
        stored = {name: self.like.columns[name] for name in self.source.columns}
        if self.shown.key.name in stored or not stored:
            return self.shown.key.name if stored else ""
        best = replace(self.like, columns=stored).key
        return best.name if best.kind in ("text", "coded") and len(best.texts) > len(self.page) / 2 else ""

    def sample(self, asked: Sequence[str]) -> Table:
        """The table by which a question with these terms is read. Nothing about it may be stated."""
        added = self.spare
        if len(self.spare) >= SPARE_ROWS:
            key = self.shown.key
            unique = key.name if len(key.texts) > self.shown.size / 2 else ""
            # Looking for a word means going through every row, and these are meant as the list's own.
            own = terms(
                " ".join([self.shown.title, *(column.heading for column in self.shown.columns.values())])
            )
            named = [term for term in asked if term not in own and term.removeprefix("un") not in own]
            added = added_rows(self.source, unique, [row for row, _ in self.page], self.spare, named)
        self.like = self._table([*self.page, *((row, None) for row in added)])
        return self.like

    def covers(self, query: Query) -> bool:
        if query.operation == "absent":
            return self.is_all_stored
        names_rows = query.operation in ("show", "row", "all", "any") or query.other
        return columns_in(query) <= self.source.columns.keys() and bool(self.key or not names_rows)

    def run(self, query: Query) -> tuple[Table, Result | None]:
        """The result, and the table from which to word it."""
        if not self.covers(query):
            raise Unanswerable()
        if query not in self.outcomes:
            any_row = [tuple(row[name] for name in self.source.columns) for row, _ in self.page[:1]]
            self.outcomes[query] = running.run(Selector(self.source, self.like), query, self.key, any_row)
        return self.outcomes[query]

    def links(self, name: str, on_screen: Sequence[str]) -> list[tuple[str, str]]:
        """Only if the links on screen differ in nothing but their rows' keys."""
        linked = [(row[PK], on_screen[at]) for row, at in self.page if at is not None and at < len(on_screen)]
        forms = {tuple(re.split(rf"(?<=/){re.escape(str(pk))}(?=[/?]|$)", url)) for pk, url in linked}
        if len(linked) < FEWEST_PAIRED or len(forms) != 1 or len(form := forms.pop()) != 2 or not self.key:
            return []
        named = Selector(self.source, self.like).passing(Filter(self.key, "has", (name,)))
        place = list(self.source.columns).index(self.key)
        return [
            (masked(self.source.text(self.key, values[place])), quote(str(pk), safe="").join(form))
            for pk, *values in self.source.first(named, MAX_LINKS)
        ]


def _around_the_page(source: Source, window: slice | None) -> tuple[list[Row], list[Row]]:
    start, stop = (window.start, window.stop) if window else (0, MAX_PAGE_ROWS)
    size, skip = min(stop - start, MAX_PAGE_ROWS), max(start - SPARE_ROWS, 0)
    found = source.first(EVERY, size + SPARE_ROWS + start - skip, skip)
    rows = [dict(zip([PK, *source.columns], values, strict=True)) for values in found]
    before = start - skip
    return rows[before : before + size], rows[:before] + rows[before + size :]


def _joined(shown: Table, source: Source, found: Match, page: list[Row], spare: list[Row]) -> WholeTable:
    def renamed(row: Row) -> Row:
        return {name: row[own] for name, own in {PK: PK, **found.columns}.items()}

    kept, others = [], []
    for place, row in enumerate(page):
        if place in found.rows or place < SAMPLED_ROWS:
            kept.append((renamed(row), found.rows.get(place)))
        else:
            others.append(row)
    columns = {name: source.columns[own] for name, own in found.columns.items()}
    return WholeTable(shown, replace(source, columns=columns), kept, [*map(renamed, others + spare)])


def _is_as_long(shown: Table, source: Source, served: int | None) -> bool:
    """A script or a style sheet may have hidden rows. `served` is None if the server has no pages."""
    if served is not None:
        return shown.size >= served
    return shown.total in (None, source.one(Sql("count(*)"))[0])


def whole_tables(
    listing: Listing, partial: Sequence[Table], clock: Clock, is_cut: bool, seconds: list[float]
) -> Iterator[WholeTable]:
    """The one of the page's tables that this listing fills, if any."""
    columns = {str(place): column for place, column in enumerate(listing.columns)}
    source = Source(listing.rows, columns, clock, seconds)
    page, spare = _around_the_page(source, listing.window)
    printed = {name: source.column(name, [row[name] for row in page]) for name in columns}
    headings = {name: column.heading for name, column in columns.items()}
    matches = [(match(shown, printed, headings), shown) for shown in partial]
    found, shown = max(matches, key=lambda each: len(each[0].columns))
    if columns:
        fits = bool(found.columns) and (bool(found.rows) or 2 * len(found.columns) > len(columns))
    else:
        fits = len(partial) == 1 and shown.size == len(page)
    if fits and (is_cut or _is_as_long(shown, source, len(page) if listing.window else None)):
        yield _joined(shown, source, found, page, spare)
