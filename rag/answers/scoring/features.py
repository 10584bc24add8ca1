"""Readings as the scorer sees them.

A reading is a few parts: its operation, table, columns and filters. Readings share parts, so each is
described once: by named features, by its words, by a phrase to embed, and by the question's words it matches.
"""

from collections.abc import Callable, Hashable, Sequence
from functools import lru_cache
from typing import NamedTuple
from zlib import crc32

import numpy as np

from ...tables.queries import Filter, Query, select
from ...tables.tables import Column
from ...tables.terms import term_of, terms, tokens
from ..linking import Linked, naming, words_of
from ..question import Span
from ..readings import Ran, Readings
from ..statements import Statement

ROLES = [
    "",
    "operation",
    "statement",
    "table",
    "shown",
    "measured",
    "ranked",
    "grouped",
    "tested",
    "value",
    "around",
]
PART_FEATURES, READING_FEATURES, PART_WORDS, PHRASE_WORDS, PARTS = 16, 8, 4, 4, 10


class Encoded(NamedTuple):
    words: list[str]
    phrases: list[str]
    arrays: dict[str, np.ndarray]


class Part(NamedTuple):
    role: str
    features: Sequence[object]
    words: tuple[str, ...] = ()
    span: Span = frozenset()
    share: float = 1
    phrase: str = ""


@lru_cache(maxsize=100_000)
def _code(*feature: object) -> int:
    return crc32(repr(feature).encode())


def _padded(rows: list[list[int]], size: int) -> np.ndarray:
    return np.array([(row + [0] * size)[:size] for row in rows], np.uint32)


def _few(count: float) -> int:
    return int(count) if count < 3 else 3 + (count > 8)


def _order(column: Column) -> str:
    numbers = [cell.number for cell in column.cells if cell.number is not None]
    if len(set(numbers)) < 2:
        return ""
    if numbers == sorted(numbers):
        return "rising"
    return "falling" if numbers == sorted(numbers, reverse=True) else ""


def _phrase(heading: str, text: str = "") -> str:
    """Figures are left out. They mean little to the model, and would keep a vector from being used again."""
    said = [word for word in tokens(text[:100]) if word.isalpha()][:PHRASE_WORDS]
    return f"{heading[:60]}: {' '.join(said)}" if said else heading[:60]


class Encoder:
    def __init__(self, readings: Readings) -> None:
        self.readings, self.question, self.previous = readings, readings.question, readings.previous
        self.parts = [Part("", [])]
        self.numbers: dict[Hashable, int] = {}
        self.asked = set(self.question.terms)

    def part(self, make: Callable[..., Part], *key: Hashable) -> int:
        if (number := self.numbers.get((make.__name__, *key))) is None:
            number = self.numbers[make.__name__, *key] = len(self.parts)
            self.parts.append(make(*key))
        return number

    def operation(self, name: str) -> Part:
        return Part("operation", [name])

    def statement(self, statement: Statement) -> Part:
        kind, about = statement.kind, statement.about
        span = naming(self.question, about[:200]) if about else frozenset()
        share = len(span & self.question.content) / max(len(set(terms(about))), 1)
        features = [kind, (kind, _few(len(span & self.question.content))), (kind, round(min(share, 1) * 2))]
        return Part("statement", features, words_of(about), span, min(share, 1), about[:80])

    def table(self, linked: Linked) -> Part:
        table, rank = linked.table, self.readings.tables.index(linked)
        follows = self.previous and self.previous.table == table.id
        features = [
            (table.is_record, table.source, _few(table.size)),
            ("rank", _few(rank), table.is_record),
            ("follows", follows, table.is_record),
            ("title", table.title if table.source == "uiContext" else bool(table.title)),
            ("named", bool(naming(self.question, table.title) & self.question.content), table.is_record),
        ]
        name = " ".join(dict.fromkeys(f"{table.label} {table.title}".lower().split()))[:60]
        return Part("table", features, words_of(name), linked.title, phrase=name)

    def column(self, linked: Linked, name: str, role: str, how: str) -> Part:
        table, column, fits = linked.table, linked.table.columns[name], linked.fits
        own, span = words_of(column.heading), linked.headings[name]
        share = min(1, len(span & self.question.content) / max(len(own), 1))
        kind = "years" if column.is_years else column.kind
        is_key = column is table.key and not table.is_record
        sample = next(iter(column.texts), "")
        features = [
            (how, kind),
            (is_key, kind, table.is_record),
            ("share", round(share * 3), share == 1),
            ("rank", _few(sum(fit > fits[name] for fit in fits.values())), table.is_record),
            ("place", min(list(table.columns).index(name), 3), table.is_record),
            (how, _order(column)),
            ("spread", round(3 * len(column.texts) / max(table.size, 1)), is_key),
            (
                "looks",
                sample[:1].isupper(),
                _few(sample.count(" ")),
                column.form[:1] != "{",
                column.is_status,
            ),
            *(("word", how, term_of(word)) for word in own[-2:]),
            *enumerate(self.question.beside(span & self.question.content)),
            ("first named", bool(span) and min(span) == min(self.question.content, default=0)),
            ("last word named", bool(own) and term_of(own[-1]) in self.asked),
        ]
        phrase = _phrase(column.heading, sample if column.kind == "text" else "")
        return Part(role, features, own, span, share, phrase)

    def around(self, linked: Linked, name: str) -> Part:
        """A record's value counts towards its field: "is it express?" is about the shipping."""
        text = linked.table.columns[name].cells[0].text[:100]
        return Part("around", [], words_of(text), naming(self.question, text))

    def value(self, linked: Linked, test: Filter, checked: bool) -> Part:
        link, rows = linked.links[test], select(linked.table, (test,))
        kind = (test.test, test.negated, bool(test.anchor))
        inherited = self.previous and test in (*self.previous.where, self.previous.other)
        features = [
            kind,
            (link.how, checked),
            (link.how, *kind),
            ("share", round(link.share * 4), _few(len(link.span & self.question.content))),
            ("rows", _few(len(rows)), len(rows) == linked.table.size, link.how),
            ("inherited", inherited),
            ("denied", self.question.denies, test.negated, link.how),
            ("compared", self.question.comparison, test.test),
            *((place, term, *kind) for place, term in enumerate(self.question.beside(link.span))),
            (
                "also a heading",
                any(link.span & span & self.question.content for span in linked.headings.values()),
            ),
            ("anchor is key", test.anchor and test.anchor.column == linked.table.key.name),
        ]
        # What the question spells out needs no embedding to be found.
        phrase = ""
        if link.how in ("guess", "failing"):
            phrase = _phrase(linked.table.columns[test.column].heading, test.texts[0])
        elif link.how in ("flag", "empty", "zero"):
            phrase = _phrase(linked.table.columns[test.column].heading)
        return Part("value", features, link.words, link.span, link.share, phrase)

    def parts_of(self, linked: Linked, query: Query) -> list[int]:
        operation, pick = query.operation, query.pick
        parts = [self.part(self.operation, operation), self.part(self.table, linked)]
        if query.column:
            role = "shown" if operation == "show" else "measured"
            parts.append(self.part(self.column, linked, query.column, role, ""))
        if query.by:
            parts.append(self.part(self.column, linked, query.by, "grouped", ""))
        if pick:
            parts.append(self.part(self.operation, f"{pick.end} {pick.place > 1}"))
        if pick and pick.column:
            parts.append(self.part(self.column, linked, pick.column, "ranked", pick.end))
        if linked.table.is_record and (name := query.column or (query.other and query.other.column)):
            parts.append(self.part(self.around, linked, name))
        for test in [*query.where, *filter(None, [query.other])]:
            parts.append(self.part(self.value, linked, test, test is query.other))
            if name := test.column or (test.anchor and test.anchor.column):
                parts.append(self.part(self.column, linked, name, "tested", test.test))
        return parts

    def features_of(self, ran: Ran) -> list[int]:
        query, result, previous = ran.query, ran.result, self.previous
        operation, values, filtered = query.operation, result.values, [test.column for test in query.where]
        first = values[0] if values else None
        echoes = isinstance(first, str) and set(terms(first)) <= self.asked
        ends = query.pick and (query.pick.end, bool(query.pick.column))
        codes = [
            _code(operation, _few(len(values)), _few(len(result.rows)), bool(query.pick)),
            _code(operation, len(query.where), ends),
            _code(operation, "echo", echoes, query.column in filtered, bool(query.pick)),
            _code(
                operation,
                first if isinstance(first, bool) else first == 0,
                len(result.rows) == ran.linked.table.size,
            ),
            _code("towards", self.question.comparison, ends, operation),
            _code(
                operation,
                *self.question.terms[:2],
                ran.linked.table.columns[query.column].kind if query.column else "",
            ),
            _code("same", query.pick and (query.pick.column == query.column, query.pick.column in filtered)),
        ]
        if previous and previous.table == query.table:
            same = (
                previous.operation == operation,
                previous.column == query.column,
                previous.pick == query.pick,
            )
            codes.append(_code("previous", *same, bool(set(previous.where) & set(query.where))))
        return codes

    def word_features(self) -> list[list[int]]:
        question, tables = self.question, self.readings.tables
        headings = frozenset().union(*(span for linked in tables for span in linked.headings.values()))
        titles = frozenset().union(*(linked.title for linked in tables))
        links = [linked.links[test] for linked in tables for test in linked.named]
        dates = frozenset().union(*(period.span for period in question.periods))
        return [
            [
                _code("term", question.terms[at] if not word[0].isdigit() else len(word)),
                _code("word", word if at not in question.content else word[-3:]),
                _code("shape", at in question.content, at in question.names, word[0].isdigit(), at in dates),
                _code(
                    "linked",
                    at in headings,
                    at in titles,
                    round(3 * max((k.share for k in links if at in k.span), default=-1)),
                ),
                _code("pair", *question.terms[at : at + 2]),
                _code("pair before", *question.terms[max(at - 1, 0) : at + 1]),
                _code("place", min(at, 3), at == len(question.words) - 1),
                _code("follows", bool(self.previous)),
            ]
            for at, word in enumerate(question.words)
        ]

    def encode(self) -> Encoded:
        parts, features = [], []
        for reading in self.readings.all:
            if isinstance(reading, Statement):
                parts.append([self.part(self.statement, reading)])
                features.append([_code(reading.kind), _code(reading.kind, *self.question.terms[:2])])
            else:
                parts.append(self.parts_of(reading.linked, reading.query))
                features.append(self.features_of(reading))
        matches = np.zeros((len(self.parts), len(self.question.words), 2), np.float16)
        for number, part in enumerate(self.parts):
            matches[number, list(part.span)] = 1, part.share
        id_of, tables = self.question.vectors.id_of, [linked.table for linked in self.readings.tables[:12]]
        columns = [column for table in tables for column in table.columns.values()]
        names = [
            *(f"{table.label} {table.title}" for table in tables),
            *(column.heading for column in columns),
        ]
        texts = [text for column in columns for text in list(column.texts)[:PART_WORDS]]
        shown = [tuple(word for name in each for word in words_of(name)) for each in (names, texts)]
        phrases = list(dict.fromkeys(part.phrase for part in self.parts))
        described = [[_code(part.role, each) for each in part.features] for part in self.parts]
        arrays: dict[str, np.ndarray] = {
            "word_ids": np.array(self.question.ids, np.int32),
            "word_features": np.array(self.word_features(), np.uint32),
            # Of each word: its similarity to the nearest heading, and to the nearest word of a cell.
            "nearest": np.array([*map(self.question.similarity, shown)], np.float16).T,
            "roles": np.array([ROLES.index(part.role) for part in self.parts], np.int8),
            "part_phrases": np.array([phrases.index(part.phrase) for part in self.parts], np.int16),
            "part_word_ids": _padded([[*map(id_of, part.words)] for part in self.parts], PART_WORDS),
            "part_features": _padded(described, PART_FEATURES),
            "matches": matches,
            "parts": _padded(parts, PARTS),
            "reading_features": _padded(features, READING_FEATURES),
        }
        return Encoded(self.question.words, phrases, arrays)
