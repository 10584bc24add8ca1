"""A query and its result as a sentence. It is true even if the question was misread, which it never sees."""

import re
from dataclasses import dataclass

from .clock import Clock
from .phrases import (
    amount,
    as_a_noun,
    be,
    clip,
    fact,
    flagged,
    is_plural,
    name,
    names,
    plural_of,
    predicate,
    series,
    singular,
    value,
)
from .queries import Filter, Query, Result, Rows, names_rows, select, size_of
from .tables import Table
from .terms import ORDINALS

MAX_CHARS = 240
MAX_FACTS = 4
MAX_TITLE_CHARS = 120
MAX_FILTERS_CHARS = 50
_URGENCY = re.compile(r"\b(?:priority|severity|urgency)$")


def _has_found_named_rows(table: Table, query: Query, result: Result) -> bool:
    """Then it does not matter which other rows the list has."""
    return names_rows(table, query) and size_of(result.rows) > 0


def _is_name(table: Table, test: Filter) -> bool:
    return test.column == table.key.name and bool(test.texts) and not test.negated


@dataclass
class _Wording:
    table: Table
    query: Query
    result: Result
    clock: Clock

    def does(self, where: tuple[Filter, ...], many: bool) -> str:
        return " and ".join(predicate(self.table, test, many, self.clock) for test in where)

    def those(self, where: tuple[Filter, ...], many: bool = True) -> str:
        noun = plural_of(self.table) if many else singular(plural_of(self.table))
        return f"the {noun} that {self.does(where, many)}" if where else f"the {noun}"

    def none(self, where: tuple[Filter, ...]) -> str:
        if not self.table.size:
            return f"there are no {plural_of(self.table)}"
        return f"none of {self.those(where[:-1])} {self.does(where[-1:], many=False)}"

    def picked(self, rows: Rows) -> str:
        pick, where, many = self.query.pick, self.query.where, len(rows) > 1
        assert pick
        place = f"{ORDINALS[pick.place]} " if pick.place > 1 else ""
        if not pick.column:
            end = place.strip() if place and pick.end == "first" else place + pick.end
            return f"{names(self.table, rows)} is the {end} of {self.those(where)}"
        column = self.table.columns[pick.column]
        dated = column.kind == "date" or column.is_years
        end = {"lowest": "earliest", "highest": "latest"}[pick.end] if dated else pick.end
        # A list such as "open notes" is itself a part of something.
        among = f", of {self.those(where)}" if where or " " in self.table.title else ""
        degree = f"the {place}{end} {column.heading}"
        if column is self.table.key:
            return f"{degree} is {value(column, rows[0])}{among}"
        verb = "have" if many else "has"
        return f"{names(self.table, rows, 90)} {verb} {degree}, {value(column, rows[0])}{among}"

    def selected(self, rows: Rows) -> str:
        """Which rows the query is about."""
        table, where = self.table, self.query.where
        if not rows:
            return (
                f"there is none in that place among {self.those(where)}"
                if self.query.pick
                else self.none(where)
            )
        if self.query.pick:
            return self.picked(rows)
        if not where:
            return f"{self.there_are(size_of(rows))}: {names(table, rows)}"
        # The rows' names say what a filter on them would.
        if not (where := tuple(test for test in where if not _is_name(table, test))):
            return f"the {plural_of(table)} include {names(table, rows)}"
        if len(rows) == 1 and len(where) == 1 and where[0].bounds and where[0].column != table.key.name:
            cell = fact(table, table.columns[where[0].column], rows[0])
            others = f", and no other {singular(plural_of(table))} {self.does(where, many=False)}"
            return cell + others if table.whole else cell
        return f"{names(table, rows, 120)} {self.does(where, len(rows) > 1)}"

    def there_are(self, count: int) -> str:
        noun = plural_of(self.table)
        return f"there is 1 {singular(noun)}" if count == 1 else f"there are {count} {noun}"

    def facts(self, column_name: str, rows: Rows) -> str:
        column = self.table.columns[column_name]
        flags = {column.cells[row].number for row in rows} if column.kind == "flag" else set()
        if size_of(rows) > MAX_FACTS and flags in ({0}, {1}):
            return f"{names(self.table, rows)} {flagged(column.heading, flags == {1}, many=True)}"
        if len(rows) == 1 or column.kind == "flag":
            return series([fact(self.table, column, row) for row in rows], MAX_CHARS, size_of(rows))
        if len(self.result.values) == 1 and self.query.operation == "show" and len(rows) == size_of(rows):
            return f"the {column.heading} is {value(column, rows[0])} for {names(self.table, rows, 90)}"
        each = [f"{value(column, row)} for {name(self.table, row)}" for row in rows]
        return f"the {column.heading} is {series(each, size=size_of(rows))}"

    def show(self) -> str:
        query, rows, table = self.query, self.result.rows, self.table
        if table.is_record:
            return self.facts(query.column, rows)
        if not rows or query.column == table.key.name or (query.pick and query.pick.column == query.column):
            return self.selected(rows)
        if not query.pick and (not query.where or any(_is_name(table, test) for test in query.where)):
            return self.facts(query.column, rows)
        if len(rows) > 1 and not query.pick:
            return f"of {self.those(query.where)}, {self.facts(query.column, rows)}"
        return f"{self.facts(query.column, rows)}; {self.selected(rows)}"

    def row(self) -> str:
        table, row = self.table, self.result.rows[0]
        shown = [column for column in table.columns.values() if column.cells[row].text]
        parts = [f"{c.heading} {value(c, row)}" for c in shown if table.is_record or c is not table.key]
        return f"{table.title or table.label if table.is_record else name(table, row)}: {series(parts, 190)}"

    def count(self) -> str:
        where, rows = self.query.where, self.result.rows
        count = int(self.result.values[0])
        if not where:
            if size_of(rows) < count:
                return f"{self.there_are(count)}, of which {len(rows)} {be(len(rows) != 1)} shown"
            return self.there_are(count) + (f": {names(self.table, rows)}" if rows and count <= 4 else "")
        if not count:
            return f"{self.none(where)}, so the count is 0"
        listed = f": {names(self.table, rows, 80)}" if rows and count <= 4 else ""
        return f"{count} of the {plural_of(self.table)} {self.does(where, count > 1)}{listed}"

    def combined(self) -> str:
        query, column = self.query, self.table.columns[self.query.column]
        those, result = self.those(query.where), amount(column, float(self.result.values[0]))
        if query.operation == "average":
            return f"the average {column.heading} of {those} is {result}"
        if is_plural(column.heading):
            return f"the {column.heading} of {those} add up to {result}"
        what = "sum of the totals" if column.heading == "total" else f"total {column.heading}"
        return f"the {what} of {those} is {result}"

    def grouped(self) -> str:
        query, groups, by = self.query, self.result.groups, self.table.columns[self.query.by]
        column, those = self.table.columns.get(query.column), self.those(query.where)
        if query.operation == "distinct":
            count = int(self.result.values[0])
            return f"{those} have {count} different {'value' if count == 1 else 'values'} of {by.heading}"
        if query.operation == "group":
            each = series([f"{text} {amount(column, size)}" for text, size in groups], size=size_of(groups))
            return f"{f'the total {column.heading} of ' if column else ''}{those} by {by.heading}: {each}"
        winners = series([text for text, _ in groups], 100, size_of(groups))
        size = amount(column, groups[0][1])
        most = query.operation == "commonest"
        if column:
            degree = f"the {'highest' if most else 'lowest'} total {column.heading}"
            return (
                f"by {by.heading}, {winners} {'have' if groups[1:] else 'has'} {degree}, {size}, of {those}"
            )
        degree = f"the {'most' if most else 'least'} common {as_a_noun(by.heading)} of {those}"
        return f"{degree} {be(len(groups) > 1)} {winners}, with {size}"

    def difference(self) -> str:
        query, table, column = self.query, self.table, self.table.columns.get(self.query.column)
        gap = amount(column, float(self.result.values[0]))
        first, second = (amount(column, size) for _, size in self.result.groups)
        what = column.heading if column else "count"
        if not query.other:
            those = self.those(query.where)
            return f"the {what} of {those} runs from {second} to {first}, a difference of {gap}"
        sides = []
        for where in (query.where, (query.other,)):
            rows = select(table, where)
            sides.append(name(table, rows[0]) if column and len(rows) == 1 else self.those(where))
        return f"the {what} is {first} for {sides[0]} and {second} for {sides[1]}, a difference of {gap}"

    def evidence(self) -> str:
        """What a yes or a no rests on: the cells themselves, and not the test."""
        query, table, rows, other = self.query, self.table, self.result.rows, self.query.other
        if not other or query.pick:
            return self.selected(select(table, query.where, query.pick))
        if self.result.unanimous and len(rows) > 1:
            return f"all {size_of(rows)} of {self.those(query.where)} {self.does((other,), many=True)}"
        compared = select(table, (other.anchor,)) if other.anchor else ()
        return self.facts(other.column, rows + compared)

    def absent(self) -> str:
        missing = clip(self.query.where[0].texts[0], 60)
        if self.table.place:
            return f"no column that is shown mentions “{missing}”"
        if not self.table.whole:
            return f"none of the {plural_of(self.table)} shown mentions “{missing}”"
        return f"there is no such {singular(plural_of(self.table))}: none mentions “{missing}”"

    def extent(self) -> str:
        table, query = self.table, self.query
        counts_all = query.operation == "count" and not query.where and table.total
        if table.whole or counts_all or _has_found_named_rows(table, query, self.result):
            return ""
        size = f"{table.size} of {table.total}" if table.total else f"the first {table.size}"
        return f" That counts only the {plural_of(table)} shown, {size}."


def sentence(clause: str, room: int = MAX_CHARS) -> str:
    """Capitalised, unless it begins with a name that has its own capitals, such as xAI."""
    text = clip(" ".join(clause.split()), room - 1)
    first = text.partition(" ")[0]
    if first.rstrip(",:").isalpha() and first.islower():
        text = text[0].upper() + text[1:]
    return text if text.endswith((".", "!", "?", "…")) else f"{text}."


def word(table: Table, query: Query, result: Result, clock: Clock) -> str:
    wording = _Wording(table, query, result, clock)
    ways = {
        "show": wording.show,
        "row": wording.row,
        "count": wording.count,
        "sum": wording.combined,
        "average": wording.combined,
        "difference": wording.difference,
        "all": wording.evidence,
        "any": wording.evidence,
        "absent": wording.absent,
    }
    clause, extent = ways.get(query.operation, wording.grouped)(), wording.extent()
    is_of_named_rows = _has_found_named_rows(table, query, result)
    if table.filters and not is_of_named_rows:
        extent += f" The list is filtered by {clip(table.filters, MAX_FILTERS_CHARS)}."
    # A host's list may leave out rows without saying so.
    if table.place and not (table.is_record or table.cues or is_of_named_rows):
        clause = f"{table.place}, {clause}"
    if query.pick and query.pick.column and _URGENCY.search(table.columns[query.pick.column].heading):
        extent += " That is by its number, and a lower one may be the more urgent."
    if query.operation in ("all", "any", "absent") and result.values:
        clause = f"{'yes' if result.values[0] else 'no'}, {clause}"
    return sentence(clause, MAX_CHARS - len(extent)) + extent


def title(table: Table, query: Query, clock: Clock) -> str:
    """What the query asks, for choosing among several."""
    wording = _Wording(table, query, Result((), ()), clock)
    heading = table.columns[query.column].heading if query.column else ""
    by = table.columns[query.by].heading if query.by else ""
    those = table.title or table.label if table.is_record else wording.those(query.where)
    if len(query.where) == 1 and names_rows(table, query):
        those = series(query.where[0].texts, 80)
    if pick := query.pick:
        place = f"{ORDINALS[pick.place]} " if pick.place > 1 else ""
        ranked = f"one with the {place}{pick.end} {table.columns[pick.column].heading}" if pick.column else ""
        those = f"the {ranked or place + pick.end} of {those}"
    if query.operation == "show" and (table.is_record or table.columns[query.column].kind == "flag"):
        # Without the mark, "Gemini: is working" would read as a statement.
        mark = "?" if table.columns[query.column].kind == "flag" else ""
        return sentence(f"{those}: {heading}{mark}", MAX_TITLE_CHARS).removesuffix(".")
    asks = {
        "show": those if query.column == table.key.name else f"the {heading} of {those}",
        "row": f"all about {those}",
        "count": f"the number of {those}",
        "distinct": f"how many values of {by} {those} have",
        "sum": f"the total {heading} of {those}",
        "average": f"the average {heading} of {those}",
        "commonest": f"the {by} with the most {heading} of {those}",
        "rarest": f"the {by} with the fewest of {those}",
        "group": f"{those} by {by}",
        "difference": f"the difference in {heading or 'number'} within {those}",
    }
    return sentence(asks[query.operation], MAX_TITLE_CHARS).removesuffix(".")
