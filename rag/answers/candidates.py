"""The queries that a question could mean, on one table. The scorer chooses among them."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import combinations

from samepage_core.english.text import wordset

from ..tables.queries import Filter, Pick, Query, select
from ..tables.tables import Column
from ..tables.terms import terms
from .linking import Link, Linked, is_owner
from .question import NEGATIONS, Question

Where = tuple[Filter, ...]

MAX_SHOWN, MAX_RANKED, MAX_ANCHORS, MAX_OF_RECORD = 8, 6, 2, 40
# A family of queries is listed only if the question has a word that it could answer to.
DENYING = NEGATIONS | wordset("aside apart but excluding else yet still left remaining outside")
BESIDE = wordset(
    "after before next previous above below prior following preceding follows precedes behind ahead since"
)
ALIKE = wordset("same tied equal as other besides also else along")
APART = wordset("difference between than gap apart compared versus vs range spread")
COUNTING = wordset("many number count total amount much times often")
ADDING = COUNTING | wordset("sum combined altogether together overall add all")
AVERAGING = wordset("average mean avg typical")
AROUND_NOW = wordset(
    "next upcoming coming soon soonest left still ahead future past overdue late expired already yet"
)
GROUPING = wordset("by per each breakdown break split group grouped")


@dataclass
class Candidates:
    linked: Linked
    previous: Query | None

    def __post_init__(self) -> None:
        self.table, self.question = self.linked.table, self.linked.question
        self.columns = [column for column in self.table.columns.values() if column.texts]

    def _with_inherited(self, columns: list[Column]) -> list[Column]:
        used = (
            [self.previous.column, self.previous.pick and self.previous.pick.column] if self.previous else []
        )
        return list(dict.fromkeys([*columns, *(column for column in self.columns if column.name in used)]))

    @cached_property
    def ruled_out(self) -> set[str]:
        """Columns that the words only seem to ask for."""
        headings, text = self.linked.headings, f"{' '.join(self.question.words)} "
        if not self.table.is_record:
            # "How many routes" counts a column called Route, whose numbers are names and no amounts.
            numeric = [column for column in self.columns if column.kind == "number"]
            return {column.name for column in numeric if f"how many {column.heading}s " in text}
        # While "your last move" is empty, "the last move" is no answer to "my last move".
        empty = [column for column in self.table.columns.values() if not column.texts]
        asked = [headings[c.name] for c in empty if set(terms(c.heading)) <= set(self.question.terms)]
        return {name for name, span in headings.items() if any(span and span < whole for whole in asked)}

    @cached_property
    def shown(self) -> list[Column]:
        return self._with_inherited([self.table.key, *self.linked.best(self.columns, MAX_SHOWN)])

    @cached_property
    def asked_for(self) -> list[Column]:
        """The few that could be wanted of a picked row."""
        dated = [column for column in self.columns if column.kind == "date" or column.is_years]
        when = dated[:1] if self.question.has(("when", "year", "time", "date", "day")) else []
        texts = [column for column in self.columns if column.kind == "text" and column is not self.table.key]
        named = [*self.linked.best(self.columns, 2), *self.linked.best(texts, 1)]
        return self._with_inherited([self.table.key, *self.columns[:1], *named, *when])

    @cached_property
    def ranked(self) -> list[Column]:
        ranking = [column for column in self.columns if column.ranks]
        dated = [column for column in ranking if column.kind == "date" or column.is_years]
        best = self._with_inherited([*self.linked.best(ranking, MAX_RANKED), *dated[:1]])
        return [column for column in best if column.ranks]

    @cached_property
    def alternatives(self) -> list[tuple[Filter, Filter]]:
        """Two values of one column, as in "Ada or Bob"."""
        links, pairs = self.linked.links, combinations(self.linked.named, 2)
        fitting = [(a, b) for a, b in pairs if a.column == b.column and not links[a].span & links[b].span]
        return [(a, b) if min(links[a].span) < min(links[b].span) else (b, a) for a, b in fitting[:3]]

    def _either(self, first: Filter, second: Filter) -> Filter:
        links = self.linked.links
        test = Filter(
            first.column, "is" if first.test == second.test == "is" else "has", first.texts + second.texts
        )
        share = min(links[first].share, links[second].share)
        return self.linked.add(test, Link(links[first].span | links[second].span, "either", share))

    def relative(self) -> Iterator[Filter]:
        question = self.question
        for anchor in self.linked.named[: MAX_ANCHORS + 1]:
            link, single = self.linked.links[anchor], len(select(self.table, (anchor,))) == 1
            tests: list[Filter] = []
            if question.has(BESIDE):
                tests += [Filter("", test, anchor=anchor) for test in ("next", "previous", "after", "before")]
            if single and question.has(ALIKE):
                others = self.linked.best(
                    [column for column in self.columns if column.name != anchor.column], 2
                )
                tests += [Filter(column.name, "same", anchor=anchor) for column in others]
            if single and question.has(BESIDE | {"than", "then"}):
                measures = [column for column in self.ranked[:3] if column.name != anchor.column]
                tests += [
                    Filter(column.name, test, anchor=anchor) for column in measures for test in ("<", ">")
                ]
            yield from (self.linked.add(test, link) for test in tests)

    def inherited(self, fresh: list[Filter]) -> Iterator[Where]:
        """The last answer's rows, and its filters with one added or replaced."""
        if not (previous := self.previous):
            return
        earlier = previous.where
        for test in earlier:
            self.linked.add(test, Link(frozenset(), "inherited"))
        yield earlier
        for test in fresh if earlier else ():
            yield (*(kept for kept in earlier[-1:] if kept.column != test.column), test)
        rows = select(self.table, earlier, previous.pick)
        if previous.pick and rows:
            test = Filter(self.table.key.name, "is", tuple(self.table.key.cells[row].text for row in rows))
            yield (self.linked.add(test, Link(frozenset(), "inherited")),)

    def _pairs(self, named: list[Filter], others: list[Filter]) -> Iterator[Where]:
        links = self.linked.links
        pairs = [*combinations(named, 2), *((first, second) for first in named[:2] for second in others)]
        for first, second in pairs:
            rows = select(self.table, (first, second))
            narrower = all(len(rows) < len(select(self.table, (test,))) for test in (first, second))
            apart = first.column != second.column and not links[first].span & links[second].span
            if apart and rows and (narrower or second in named):
                yield first, second

    def selections(self) -> Iterator[tuple[Where, bool]]:
        """Each with whether it is likely enough to be ranked and grouped as well."""
        linked = self.linked
        named, guessed, limits = linked.named, linked.guessed, linked.limits
        yield (), True
        yield from ((where, True) for where in self.inherited([*named[:3], *limits[:4], *guessed[:2]]))
        yield from (
            ((test,), True) for test in [*named[:4], *(self._either(*pair) for pair in self.alternatives)]
        )
        flags = [test for test in guessed if test.test == "flag" and linked.links[test].span]
        yield from (((test,), place < 2 or test in flags) for place, test in enumerate(guessed))
        yield from (((test,), test.test == "between") for test in [*named[4:], *limits])
        denied = (
            [*named[:3], *(test for test in guessed if test.test == "is")]
            if self.question.has(DENYING)
            else []
        )
        for place, test in enumerate(denied):
            # The "not" of a cell that reads "not paid" is spent.
            if NEGATIONS.isdisjoint(self.question.words[at] for at in linked.links[test].span):
                yield (linked.add(test._replace(negated=True), linked.links[test]),), place < 2
        yield from (((test,), False) for test in self.relative())
        yield from ((where, False) for where in self._pairs(named, [*limits[:8], *guessed[:3]]))
        yield from ((where, False) for where in self._pairs(flags[:4], limits[:4]))
        for column in (
            [column for column in self.ranked if column.kind == "date"][:2]
            if self.question.has(AROUND_NOW)
            else ()
        ):
            for side in ("<", ">="):
                test = Filter(column.name, side, bounds=(linked.now_for(column),))
                where = (linked.add(test, Link(frozenset(), "now")),)
                if 0 < len(select(self.table, where)) < self.table.size:
                    yield where, True

    def picks(self) -> Iterator[Pick]:
        for place in [self.question.place] if self.previous else {1, self.question.place}:
            yield from (Pick(end, place=place) for end in ("first", "last"))
            yield from (
                Pick(end, column.name, place) for column in self.ranked for end in ("highest", "lowest")
            )

    def _of_several(self, where: Where, likely: bool) -> Iterator[Query]:
        question, table = self.question, self.table.id
        amounts = [
            column for column in self.ranked if column.kind in ("number", "time") and not column.is_years
        ]
        if likely or question.has(ADDING):
            yield from (Query(table, "sum", column.name, where) for column in amounts[:3])
        if question.has(AVERAGING):
            yield from (Query(table, "average", column.name, where) for column in amounts[:3])
        if not likely:
            return
        offered = [self.table.columns[test.column] for test in where if len(test.texts) > 1]
        for pick in self.picks():
            own = [self.table.columns[pick.column]] if pick.column else []
            for column in dict.fromkeys([*self.asked_for, *own, *offered]):
                yield Query(table, "show", column.name, where, pick)
        repeating = [column for column in self.columns if len(column.texts) < column.texts.total()]
        owners = filter(is_owner, repeating if question.has(("who",)) else ())
        for by in [*self.linked.best(repeating, 2 if where else 3), *owners]:
            yield from (
                Query(table, operation, "", where, by=by.name) for operation in ("commonest", "rarest")
            )
            if question.has(COUNTING):
                yield Query(table, "distinct", "", where, by=by.name)
            for column in amounts[:1] if not where and by.kind == "text" else ():
                yield Query(table, "commonest", column.name, by=by.name)
        for by in self.linked.best(self.columns, 3) if question.has(GROUPING) else ():
            for name in ["", *(column.name for column in amounts[:2] if column is not by)]:
                yield Query(table, "group", name, where, by=by.name)
        if question.has(APART) and not where:
            yield from (Query(table, "difference", column.name) for column in amounts[:2])

    def queries(self) -> Iterator[Query]:
        table = self.table.id
        if self.table.is_record:
            valued = [self.table.columns[test.column] for test in self.linked.named[:2]]
            columns = self._with_inherited([*self.linked.best(self.columns, MAX_OF_RECORD), *valued])
            yield from (Query(table, "show", column.name) for column in columns)
            if len(self.columns) > 1 and self.table.title:
                yield Query(table, "row")
            return
        for where, likely in self.selections():
            rows = select(self.table, where)
            yield Query(table, "count", "", where)
            wanted = self.shown if likely or len(rows) == 1 else self.asked_for[:3]
            yield from (
                Query(table, "show", column.name, where) for column in (wanted if rows else wanted[:1])
            )
            if len(rows) == 1 and likely and len(self.columns) > 1:
                yield Query(table, "row", "", where)
            elif len(rows) > 1:
                yield from self._of_several(where, likely)
        for first, second in self.alternatives if self.question.has(APART | {"more", "less"}) else ():
            for name in ["", *(column.name for column in self.ranked if column.kind != "date")]:
                yield Query(table, "difference", name, (first,), other=second)


def next_in_order(question: Question, previous: Query | None) -> Query | None:
    """For "what about the second?", which says nothing else: the last query, a place further on."""
    if not previous or previous.operation != "show" or question.place == 1 or len(question.content) > 1:
        return None
    return previous._replace(pick=(previous.pick or Pick("first"))._replace(place=question.place))
