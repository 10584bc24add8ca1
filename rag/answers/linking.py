"""Which of a question's words name a table, a column or a cell, and the filters that follow from that."""

import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property, lru_cache
from itertools import groupby

from samepage_core.english import failure
from samepage_core.english.text import wordset

from ..tables.clock import DAY, WEEKDAYS, Clock, moment_of
from ..tables.queries import Filter
from ..tables.tables import Column, Table
from ..tables.terms import term_of, terms, tokens
from .question import FUNCTION_WORDS, Question, Span

MAX_LINKS = 7
MAX_GUESSES = 8
MAX_LIMITED_COLUMNS = 3
# A column with more values than this is no set of states to choose from.
MAX_STATES = 8
SIMILAR = 0.45
BEFORE_A_NAME = wordset("the a an my our is of for on in at")
# One person's part in a record goes by many words, which neither stems nor vectors bring together.
ROLES = {
    word: role
    for role, spellings in {
        "owner": "owner owns own owned assignee assigned responsible handling handles working dealing",
        "submitter": "submitter submitted submit reporter reported requester requested raised",
    }.items()
    for word in spellings.split()
}
OVERDUE = wordset("overdue late")
PASSED = wordset("past passed missed")
_DEADLINE = re.compile(r"\b(?:due|deadline)\b")
_COMPARING = re.compile(
    r"than|then|above|below|least|most|before|since|until|prior|past|within|more|less|top|plus|between|from|to"
    r"|through|by|\w+er|exceed\w*|max\w*|min\w*"
)


@dataclass(frozen=True)
class Link:
    """Why a filter is considered: the words that it explains, and how they came to."""

    span: Span
    how: str
    share: float = 1
    words: tuple[str, ...] = ()


@lru_cache(maxsize=10_000)
def words_of(name: str) -> tuple[str, ...]:
    """The last few that mean something, since English puts the noun last."""
    found = tokens(name[:200])
    return tuple([word for word in found if word not in FUNCTION_WORDS] or found)[-4:]


def is_owner(column: Column) -> bool:
    return "owner" in map(ROLES.get, words_of(column.heading))


def naming(question: Question, name: str) -> Span:
    """The words that `name` has too, or that begin one of its words, as "temp" does."""
    own, whole = set(terms(name)), words_of(name)
    joined = {at + step for at in range(len(question.words) - 1) for step in (0, 1)
              if question.words[at] + question.words[at + 1] in whole}  # fmt: skip
    begun = {
        at
        for at in question.content
        for word in whole
        if min(len(word), len(question.words[at])) >= 3
        and not word.isdigit()
        and (word.startswith(question.words[at]) or (len(word) > 3 and question.words[at].startswith(word)))
    }
    roles = {ROLES[word] for word in whole if word in ROLES}
    meant = {at for at in question.content - question.on_screen if ROLES.get(question.words[at]) in roles}
    return frozenset(at for at, term in enumerate(question.terms) if term in own) | joined | begun | meant


@lru_cache(maxsize=64)
def index_of(table: Table) -> dict[str, list[tuple[Column, str, frozenset[str]]]]:
    """By term: the cells that have it, each with all of its terms."""
    index = defaultdict(list)
    for column in table.columns.values():
        spelt = {cell.text: cell.spelt or cell.text for cell in column.cells if cell.text}
        for text in spelt if column.kind != "flag" else ():
            own = frozenset(terms(text[:500]))
            for term in own:
                index[term].append((column, text, own))
    return index


def runs(positions: Span) -> list[Span]:
    grouped = groupby(enumerate(sorted(positions)), lambda pair: pair[1] - pair[0])
    return [frozenset(at for _, at in run) for _, run in grouped]


@dataclass(eq=False)
class Linked:
    """One table, as one question sees it."""

    table: Table
    question: Question
    clock: Clock
    links: dict[Filter, Link] = field(default_factory=dict)

    @cached_property
    def title(self) -> Span:
        return naming(self.question, f"{self.table.label} {self.table.title}")

    @cached_property
    def content(self) -> Span:
        """Where a widget's row is "you", the asker's "I" names it."""
        selves = {at for at, term in enumerate(self.question.terms) if term == "you"}
        named = any(column is self.table.key for column, _, _ in index_of(self.table).get("you", ()))
        may_be_the_asker = named and not (self.table.is_record or self.table.place)
        return self.question.content | (selves if may_be_the_asker else set())

    @property
    def is_all_that_is_asked(self) -> bool:
        """As the list "notes" is by "what notes do I have?", and the list "open notes" is not."""
        own, question = set(terms(self.table.title)), self.question
        named = own <= set(question.terms) and question.content <= self.title
        return named and not self.table.is_record and not question.denies

    @cached_property
    def headings(self) -> dict[str, Span]:
        return {name: naming(self.question, column.heading) for name, column in self.table.columns.items()}

    @cached_property
    def fits(self) -> dict[str, float]:
        """How well the question names each column: a point for its words, and one for their meaning."""
        fits = {}
        for name, column in self.table.columns.items():
            own = words_of(column.heading)
            named = len(self.headings[name] & self.question.content)
            fits[name] = min(1, named / max(len(own), 1)) + self.question.nearness(own)
        return fits

    def best(self, columns: list[Column], limit: int) -> list[Column]:
        return sorted(columns, key=lambda column: -self.fits[column.name])[:limit]

    @cached_property
    def named(self) -> list[Filter]:
        """Filters on cells that the question has words of, the fullest first."""
        question = self.question
        found: dict[tuple[Column, Span], dict[str, float]] = defaultdict(dict)
        hits = {hit for at in self.content for hit in index_of(self.table).get(question.terms[at], ())}
        for column, text, own in sorted(hits, key=lambda hit: (hit[0].name, hit[1])):
            shared = runs(frozenset(at for at, term in enumerate(question.terms) if term in own))
            for span in [run for run in shared if run & self.content]:
                share = len({question.terms[at] for at in span}) / len(own)
                if share == 1 or not self._is_part_of_another_name(span, column, text):
                    found[column, span][text] = share
        for (column, span), shares in found.items():
            if any(span < other and column is rival for rival, other in found):
                continue
            exact = tuple(text for text, share in shares.items() if share == 1)
            phrase = " ".join(question.words[at] for at in sorted(span & self.content))
            if exact:
                self.links.setdefault(
                    Filter(column.name, "is", exact), Link(span, "exact", 1, words_of(phrase))
                )
            if len(shares) > len(exact):
                test = (
                    Filter(column.name, "has", (phrase,))
                    if len(shares) > 1
                    else Filter(column.name, "is", (*shares,))
                )
                self.links.setdefault(
                    test, Link(span, "part", max(set(shares.values()) - {1}), words_of(phrase))
                )

        def fullness(test: Filter) -> float:
            link = self.links[test]
            telling = link.span & question.content - self.title - self.headings[test.column]
            return len(telling) + 2 * link.share + self.fits[test.column] / 2

        return sorted(self.links, key=fullness, reverse=True)[:MAX_LINKS]

    def _is_part_of_another_name(self, span: Span, column: Column, text: str) -> bool:
        """Anna Smith is not Anna Jones, db-02 is not db-01, and the back lawn is not the front lawn."""
        question, is_key = self.question, column is self.table.key and not self.table.is_record
        beside = question.content & {min(span) - 1, max(span) + 1}
        for at in beside.difference(self.title, *self.headings.values()):
            hits = index_of(self.table).get(question.terms[at], ())
            if any(
                found == text or (other is not column and other.kind == "text") for other, found, _ in hits
            ):
                continue
            if at in question.names and (is_key or (at > max(span) and not hits)):
                return True
            qualifies = 0 < at < min(span) and question.words[at - 1] in BEFORE_A_NAME
            if is_key and qualifies and terms(text)[0] not in question.terms:
                return True
        return False

    def _unset(self, column: Column) -> Span:
        """The "unassigned" of a column "assigned to" or "owner", unless some cell says that itself."""
        own, words = {ROLES.get(word, word) for word in words_of(column.heading)}, self.question.words
        denied = [at for at in self.question.content - self.question.on_screen if words[at].startswith("un")]
        return frozenset(at for at in denied if ROLES.get(words[at][2:], words[at][2:]) in own)

    def _guesses(self, column: Column) -> Iterator[tuple[float, Filter, Link]]:
        question, name, heading = self.question, column.name, self.headings[column.name]
        if column.kind == "flag":
            for negated in (False, True):
                link = Link(heading | self._unset(column), "flag")
                yield self.fits[name] + 0.5, Filter(name, "flag", negated=negated), link
            return
        if unset := self._unset(column):
            yield 2, Filter(name, "empty"), Link(unset, "empty")
        if sum(column.texts.values()) < self.table.size and self.fits[name] > SIMILAR:
            for negated in (False, True):
                yield self.fits[name] - 0.3, Filter(name, "empty", negated=negated), Link(heading, "empty")
        if column.kind == "number" and any(cell.number == 0 for cell in column.cells):
            out = {at - 2 for at in heading if question.words[max(at - 2, 0) : at] == ["out", "of"]}
            yield self.fits[name] - 0.3, Filter(name, "between", bounds=(0, 0)), Link(heading | out, "zero")
            yield self.fits[name] - 0.4, Filter(name, ">", bounds=(0,)), Link(heading, "zero")
        # A letter that begins a cell may stand for a word, as the W of "W 3-1" does.
        for letter in sorted({text[0].lower() for text in column.texts if re.match(r"[A-Z]\b", text)}):
            if span := frozenset(at for at in question.content if question.words[at][0] == letter):
                yield 0.7, Filter(name, "has", (letter,)), Link(span, "initial", 0, (letter,))
        if column.kind != "text":
            return
        states = len(column.texts) <= min(MAX_STATES, self.table.size - 1) or column.is_status
        asked = {question.terms[at] for at in question.content}
        for text in list(column.texts)[:50]:
            own = words_of(text)
            # A name that the question has a word of was either linked by it, or found to be another's.
            if column is self.table.key and not self.table.is_record and asked & set(terms(text[:200])):
                continue
            # Codes such as e4 and c4 are near in their vectors, and not in meaning.
            nearness = question.nearness(tuple(filter(str.isalpha, own)))
            if len(text) < 40 and (nearness > SIMILAR or states):
                how = "failing" if failure.is_stated(text.lower().replace("-", " ")) else "guess"
                yield (
                    nearness + 0.1 * states + 0.2 * column.is_status,
                    Filter(name, "is", (text,)),
                    Link(frozenset(), how, 0, own),
                )

    @cached_property
    def guessed(self) -> list[Filter]:
        """Filters that may be meant in other words: a flag, an empty cell, a state of like meaning."""
        named = self.named
        guesses = [guess for column in self.table.columns.values() for guess in self._guesses(column)]
        kept = [guess for guess in sorted(guesses, key=lambda guess: -guess[0]) if guess[1] not in named]
        return [self.add(test, link) for _, test, link in kept[:MAX_GUESSES]]

    def add(self, test: Filter, link: Link) -> Filter:
        self.links.setdefault(test, link)
        return test

    def _dated(self, column: Column, comparing: bool) -> Iterator[Filter]:
        periods, name = self.question.periods[:2], column.name
        for span, first, last in periods:
            link = Link(span, "period")
            if column.kind != "date":
                weekday = term_of(WEEKDAYS[moment_of(first).weekday()].lower())
                if days := tuple(text for text in column.texts if terms(text) == (weekday,)):
                    yield self.add(Filter(name, "is", days), link)
                continue
            yield self.add(Filter(name, "between", bounds=(first, last)), link)
            for test in ("<", ">", "<=", ">=") if comparing else ():
                yield self.add(Filter(name, test, bounds=(first if test in ("<", ">=") else last,)), link)
        if column.kind == "date" and len(periods) == 2:
            both = Link(periods[0].span | periods[1].span, "range")
            yield self.add(Filter(name, "between", bounds=(periods[0].first, periods[1].last)), both)

    def _measured(self, column: Column) -> Iterator[Filter]:
        numbers = [cell.number for cell in column.cells if cell.number is not None]
        amounts = []
        for amount in self.question.amounts[:3]:
            number = column.convert(amount.number, amount.unit) or amount.number
            near = min(numbers) - abs(min(numbers)) / 2 <= number <= max(numbers) + abs(max(numbers))
            if amount.is_time == (column.kind == "time") and (near or self.fits[column.name] > 1):
                amounts.append((amount.span, number))
                for test in ("<", ">", "<=", ">="):
                    yield self.add(Filter(column.name, test, bounds=(number,)), Link(amount.span, "limit"))
        if len(amounts) >= 2:
            (first, low), (second, high) = sorted(amounts[-2:], key=lambda amount: amount[1])
            yield self.add(Filter(column.name, "between", bounds=(low, high)), Link(first | second, "range"))

    def now_for(self, column: Column) -> float:
        """What is due today, at no stated time, is not yet past."""
        now = self.clock.seconds(self.clock.now)
        return now if any(cell.number and cell.number % DAY for cell in column.cells) else now - now % DAY

    @cached_property
    def overdue(self) -> list[Filter]:
        """By a due date, unless the screen has the word itself."""
        question, words = self.question, self.question.words
        span = frozenset(
            at
            for at in question.content - question.on_screen
            if words[at] in OVERDUE or (words[at] in PASSED and question.has(("due", "deadline")))
        )
        dated = [column for column in self.table.columns.values() if column.kind == "date"]
        return [
            self.add(Filter(column.name, "<", bounds=(self.now_for(column),)), Link(span, "now"))
            for column in dated
            if span and _DEADLINE.search(column.heading)
        ]

    @cached_property
    def limits(self) -> list[Filter]:
        """Filters by the question's numbers and dates."""
        columns = list(self.table.columns.values())
        comparing = any(_COMPARING.fullmatch(word) for word in self.question.words)
        found = [
            test
            for column in columns
            if column.kind in ("date", "text")
            for test in self._dated(column, comparing)
        ]
        measures = (
            [column for column in columns if column.ranks and column.kind != "date"] if comparing else []
        )
        by_column = (list(self._measured(column)) for column in self.best(measures, len(measures)))
        for tests in [tests for tests in by_column if tests][:MAX_LIMITED_COLUMNS]:
            found += tests
        return [*self.overdue, *found]

    @cached_property
    def fit(self) -> float:
        """How much of the question the table could explain."""
        spans = [self.title, *self.headings.values(), *(self.links[test].span for test in self.named)]
        explained = frozenset().union(*spans) & self.question.content
        return (
            len(explained) + max(self.fits.values()) + self.question.nearness(words_of(self.table.title)) / 2
        )
