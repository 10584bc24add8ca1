"""The tests that may answer "yes" or "no". Each accounts for everything that the question names."""

from collections.abc import Iterator
from dataclasses import dataclass

from rapidfuzz import fuzz

from samepage_core.english.text import wordset

from ..tables.cells import BLANK
from ..tables.queries import COMPARE, Filter, Query, select
from ..tables.tables import Column
from ..tables.terms import term_of
from .candidates import Candidates, Where
from .linking import Link, index_of, runs, words_of
from .question import CURRENCIES, DOWNWARDS, NEGATIONS, UPWARDS, Span

# How near in meaning a word must be to a table's or a column's name to count as naming it. Never a value's:
# opposites are as near as synonyms.
SYNONYM = 0.5
MAX_PHRASE_WORDS, SAME_NAME = 3, 85
SWITCHES = wordset("on off enabled disabled true false ticked checked active activated")
DENIALS = wordset("off disabled false")
EVERY = wordset("all every everything everyone everybody both each")
SOME = wordset("any anything anyone anybody some there")
_DEGREE = UPWARDS | DOWNWARDS | wordset("first last same between")
# What may stand before a thing that is looked for, or after it. Elsewhere a word is as likely a state, and
# "unwell" would be denied of a cow that is "lame".
BEFORE_A_THING = wordset("a an the any my called named for from about")
AFTER_A_THING = wordset("in on among listed open")


@dataclass
class Verdicts:
    candidates: Candidates

    def __post_init__(self) -> None:
        self.linked, self.table = self.candidates.linked, self.candidates.table
        self.question = self.linked.question

    def _meaning(self, name: str) -> Span:
        """A word that names a column is no synonym of anything else: "rain" is not "forecast"."""
        similarity = self.question.similarity(words_of(name))
        free = self.question.content.difference(self.question.names, *self.linked.headings.values())
        return frozenset(at for at in free if similarity[at] > SYNONYM)

    def _at(self, wanted: frozenset[str]) -> Span:
        return frozenset(at for at, word in enumerate(self.question.words) if word in wanted)

    def unexplained(self, query: Query) -> Span:
        linked, tests = self.linked, [*query.where, *([query.other] if query.other else [])]
        explained = linked.title | self._meaning(f"{self.table.label} {self.table.title}")
        explained |= linked.headings[self.table.key.name] if not self.table.is_record else frozenset()
        for name in {test.column for test in tests} | {query.pick.column if query.pick else ""}:
            if name and (column := self.table.columns[name]).kind != "flag":
                explained |= linked.headings[name] | self._meaning(column.heading)
        for test in tests:
            explained |= linked.links[test].span
            if test.bounds:
                explained |= self._units(self.table.columns[test.column])
            if test.test == "flag":
                explained |= self._at(SWITCHES) | self._opposite(test.column)
        if query.pick or any(test.bounds or test.anchor for test in tests):
            words = self.question.words
            explained |= {at for at in self.question.content if words[at] in _DEGREE}
        return linked.content - explained

    def _units(self, column: Column) -> Span:
        """Only a unit that the column's can be converted from. Two hours are not two of any other."""
        amounts = [amount for amount in self.question.amounts if amount.unit]
        return frozenset(max(amount.span) + 1 for amount in amounts if column.convert(1, amount.unit))

    def _opposite(self, name: str) -> Span:
        """The "unpaid" of a column "paid", and the "read" of "unread"."""
        own = words_of(self.table.columns[name].heading)
        forms = {f"{prefix}{word}" for word in own for prefix in ("un", "in", "dis")} | {
            w.removeprefix("un") for w in own
        }
        return self._at(frozenset(forms) - set(own))

    def _flags(self) -> Iterator[Filter]:
        """Only a flag that is named outright, and with the sense that the words give it."""
        for column in self.table.columns.values():
            telling = [word for word in words_of(column.heading) if word not in SWITCHES] or words_of(
                column.heading
            )
            opposite = self._opposite(column.name)
            if (
                column.kind == "flag"
                and telling
                and (opposite or term_of(telling[-1]) in self.question.terms)
            ):
                denials = len(self._at(DENIALS)) + len(opposite) + len(DENIALS & set(column.heading.split()))
                test = Filter(column.name, "flag", negated=denials % 2 == 1)
                yield self.linked.add(test, Link(self.linked.headings[column.name] | opposite, "flag"))

    def _phrase(self, span: Span) -> str:
        """What is left of the question, if that is one short name."""
        if len(runs(span)) != 1 or len(span) > MAX_PHRASE_WORDS:
            return ""
        return " ".join(self.question.words[at] for at in sorted(span))

    def _literal(self, where: Where) -> Iterator[Query]:
        """A test for a value that no row may have, such as "is the order cancelled?"."""
        used, links = {test.column for test in where}, self.linked.links
        others = [
            column
            for column in self.candidates.columns
            if column.name not in used and set(column.texts) != {BLANK}
        ]
        texts = [column for column in others if column.kind in ("text", "coded", "number")]
        statuses = [column for column in texts if column.is_status]
        for column in dict.fromkeys([*self.linked.best(texts, 3), *statuses[:1]]):
            blank = self.linked.add(Filter(column.name, "has"), Link(frozenset(), "literal"))
            left = self.unexplained(Query("", "all", "", where, other=blank))
            if any(test.column == column.name and left <= links[test].span for test in self.linked.named):
                continue
            if (phrase := self._phrase(left)) and (column.kind == "number") == phrase[0].isdigit():
                test = self.linked.add(
                    blank._replace(texts=(phrase,)), Link(left, "literal", 1, words_of(phrase))
                )
                yield Query(self.table.id, "all", "", where, other=test)

    def _tests(self) -> Iterator[Query]:
        linked, table, question, previous = self.linked, self.table, self.question, self.candidates.previous
        naming = [test for test in linked.named if linked.links[test].span - linked.title]
        checks = [*naming, *self._flags(), *linked.limits, *self.candidates.relative()]
        checks = [
            test for test in checks if test.column and test.test not in set(COMPARE) - {question.comparison}
        ]
        checks += [test for test in linked.overdue if test not in checks]
        subjects: list[Where] = [(), *((test,) for test in naming[:4] if not table.is_record)]
        if previous:
            subjects += [where for where in self.candidates.inherited([]) if where]
            if previous.other and previous.operation == "all":
                checks.append(linked.add(previous.other, Link(frozenset(), "inherited")))
        for where in subjects:
            single, taken = len(select(table, where)) == 1, [linked.links[test].span for test in where]
            for check in checks:
                span = linked.links[check].span
                # "Is Ada taller than Bob?" is not "is Bob taller than Ada?".
                if any(
                    span & own or (check.anchor and own and span and min(own) > min(span)) for own in taken
                ):
                    continue
                # One row cannot answer for "all of them", nor all rows for "any".
                fitting = table.is_record or not question.has(EVERY if single else SOME)
                if fitting and (table.is_record or check.column != table.key.name):
                    yield Query(table.id, "all", "", where, other=check)
                if not (table.is_record or question.has(EVERY) or (single and where)):
                    yield Query(table.id, "any", "", (*where, check))
            if single and not question.has(SOME | EVERY):
                yield from self._literal(where)
        if not table.is_record:
            yield Query(table.id, "any")
        # To be longer than something is not to be the longest.
        if not table.is_record and not question.has({"than"}):
            ends = {">": "highest", "<": "lowest"}.get(question.comparison), *question.words
            for pick in (
                pick for pick in self.candidates.picks() if pick.end in ends and pick.place == question.place
            ):
                yield from (Query(table.id, "any", "", (), pick, check) for check in linked.named[:2])

    def _is_shown(self, span: Span) -> bool:
        """Whether some cell has all of these words, or a text has those that are not the table's own name."""
        terms, index = self.question.terms, index_of(self.table)
        if any(term.removeprefix("un") in index for term in (terms[at] for at in span) if term not in index):
            return True
        own, telling = {terms[at] for at in span}, {terms[at] for at in span - self.linked.title}
        cells = [cell for term in own for cell in index.get(term, ())]
        naming = (self.table.key, *(column for column in self.candidates.columns if column.kind != "number"))
        return any(own <= theirs or (telling <= theirs and column in naming) for column, _, theirs in cells)

    def _is_a_thing(self, span: Span) -> bool:
        words = ["", *self.question.words, ""]
        if min(span) - 1 in self.linked.title and not words[min(span) + 1][0].isdigit():
            return False
        before, after = words[min(span)], words[max(span) + 2]
        return bool(span & self.question.names) or before in BEFORE_A_THING or after in AFTER_A_THING

    def _may_be_here(self, span: Span, phrase: str) -> bool:
        """In another spelling, or with words that name something else on the screen."""
        question = self.question
        likeness = max((fuzz.ratio(phrase, name.lower()) for name in self.table.key.texts), default=0)
        if likeness > SAME_NAME and not any(map(str.isdigit, phrase)):
            return True
        elsewhere = span & question.on_screen and not (span - question.on_screen) & question.names
        return bool(elsewhere) and not self.linked.title & question.content and not phrase[-1].isdigit()

    def _absence(self) -> Iterator[Query]:
        """A name that no cell has. Beside it, one column may be named: "the price of the kettle"."""
        linked, question = self.linked, self.question
        asked = linked.headings[linked.best(list(self.table.columns.values()), 1)[0].name]
        left = self.unexplained(Query("", "absent")) - asked
        wider = [] if question.opens_with_a_verb else [*runs(question.content - asked), *runs(question.names)]
        for span in list(dict.fromkeys([*runs(left), *wider]))[:4]:
            if question.opens_with_a_verb and (span != left or not self._is_a_thing(span)):
                continue
            phrase = self._phrase(span)
            if (
                phrase
                and span - linked.title
                and not (self._is_shown(span) or self._may_be_here(span, phrase))
            ):
                test = Filter(self.table.key.name, "has", (phrase,))
                linked.add(test, Link(span, "absent", 1, words_of(phrase)))
                yield Query(self.table.id, "absent", "", (test,))

    def _has_no_verdict(self) -> bool:
        question, forms = self.question, " ".join(column.form for column in self.candidates.columns)
        # To "isn't it paid?" and "is it paid or open?", a yes could mean either.
        if question.has(NEGATIONS) or (question.has({"or"}) and question.comparison not in ("<=", ">=")):
            return True
        # "More than 20 orders" limits no column.
        if (
            any(max(amount.span) + 1 in self.linked.title for amount in question.amounts)
            and question.comparison
        ):
            return True
        return any(
            sign not in forms and CURRENCIES[sign][0].upper() not in forms for sign in question.currencies
        )

    def queries(self) -> Iterator[Query]:
        if self.question.asks_yes_or_no and self._has_no_verdict():
            return
        if not self.table.is_record:
            yield from self._absence()
        if self.question.asks_yes_or_no:
            yield from (query for query in self._tests() if not self.unexplained(query))
