"""A screen's tables as far as they reach: through the ORM where a queryset is behind one, else as shown."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from typing import NamedTuple, TypeVar
from urllib.parse import parse_qsl, unquote, urlsplit

from uistate.options import options as state_options
from uistate.page import Page, page_of
from uistate.screen import Screen

from ..options import options
from ..tables import queries, wording
from ..tables.clock import Clock
from ..tables.queries import Query, Result
from ..tables.reading import tables_of
from ..tables.tables import Table
from . import tickets
from .finding.listings import Listing
from .replay import replay
from .sql.rows import OutOfTime, Unanswerable
from .whole import WholeTable, whole_tables

T = TypeVar("T")

TOO_SLOW = "Going through all of them took too long."


class Outcome(NamedTuple):
    """`table` has the rows that `result` refers to."""

    table: Table
    result: Result
    text: str


@dataclass
class Reach:
    tables: list[Table]
    clock: Clock
    # By the id of the table that shows a part of each.
    wholes: dict[str, WholeTable] = field(default_factory=dict)
    # The ids of those for which the time ran out.
    late: set[str] = field(default_factory=set)

    def _give_up(self, table_id: str, reason: Unanswerable) -> None:
        if isinstance(reason, OutOfTime):
            self.late.add(table_id)

    def samples(self, asked: Sequence[str]) -> list[Table]:
        """The tables by which to read a question with these terms. Only `run` says what is so."""
        samples = {}
        for table_id, whole in list(self.wholes.items()):
            try:
                samples[table_id] = whole.sample(asked)
            except Unanswerable as reason:
                self._give_up(table_id, reason)
                del self.wholes[table_id]
        return [samples.get(table.id, table) for table in self.tables]

    def _run(self, shown: Table, query: Query) -> tuple[Table, Result | None]:
        whole = self.wholes.get(shown.id)
        is_on_screen = queries.names_rows(shown, query) and queries.select(shown, query.where)
        if whole and not (query.operation == "row" and is_on_screen and not whole.is_all_stored):
            try:
                return whole.run(query)
            except Unanswerable as reason:
                self._give_up(shown.id, reason)
        names = [test for test in query.where if queries.names_rows(shown, Query("", "show", where=(test,)))]
        if whole and any(set(test.texts) - shown.key.texts.keys() for test in names):
            # It is about a row on another page, of which those on screen say nothing.
            return shown, None
        return shown, queries.run(shown, query)

    def run(self, query: Query) -> Outcome | None:
        """None if no table can say."""
        shown = next((table for table in self.tables if queries.fits(table, query)), None)
        table, result = self._run(shown, query) if shown else (None, None)
        if not table or not result:
            return None
        if query.operation == "absent" and table.place:
            # The row may have it in a column that the page does not show.
            result = result._replace(values=())
        text = wording.word(table, query, result, self.clock)
        return Outcome(
            table, result, f"{text} {TOO_SLOW}" if table.id in self.late and not table.whole else text
        )

    def links(self, page: Page, name: str) -> list[tuple[str, str]]:
        """The names and addresses of the first rows that have these words in their name, on any page."""
        found = []
        for table_id, whole in self.wholes.items():
            with suppress(Unanswerable):
                found += whole.links(name, page.tables[int(table_id.rpartition(".")[2])].links)
        return found

    def join(self, listings: Sequence[Listing], partial: Sequence[Table], is_cut: bool) -> None:
        seconds = [options().QUERY_SECONDS]
        for listing in listings:
            if not (left := [table for table in partial if table.id not in self.wholes]):
                return
            try:
                self.wholes |= {
                    w.shown.id: w for w in whole_tables(listing, left, self.clock, is_cut, seconds)
                }
            except Unanswerable as reason:
                for table in left:
                    self._give_up(table.id, reason)


def _is_searched_by_script(page: Page, query: str) -> bool:
    """As by DataTables. The server would know nothing of that search."""
    sent = {" ".join(value.split()) for _, value in parse_qsl(query)}
    return any(pair.label == "Search" and pair.value not in sent for pair in page.filters)


def as_shown(screen: Screen) -> Reach:
    clock = Clock.of(screen)
    return Reach(tables_of(screen, clock), clock)


def within_reach(screen: Screen, work: Callable[[Reach], T]) -> T:
    """The queryset is rebuilt for this one call, and lasts only while `work` runs."""
    reach = as_shown(screen)
    instance, page = next(((w.instance, page) for w in screen.widgets if (page := page_of(w))), ("", Page()))
    ids = {f"{instance}.tables.{place}" for place in range(len(page.tables))}
    partial = [table for table in reach.tables if table.id in ids and not table.whole]
    ticket = tickets.of_tab(screen, instance) if partial else None
    if not ticket or not ticket.path.startswith(tuple(state_options().PAGES)):
        return work(reach)
    address = urlsplit(page.address)
    if unquote(address.path) != ticket.path or _is_searched_by_script(page, address.query):
        return work(reach)
    results: list[T] = []
    errors: list[Exception] = []

    def use(listings: list[Listing]) -> None:
        # Django would turn an error into a response.
        try:
            reach.join(listings, partial, page.cut)
            results.append(work(reach))
        except Exception as error:
            errors.append(error)

    replay(ticket, address.query, use)
    if errors:
        raise errors[0]
    return results[0] if results else work(reach)
