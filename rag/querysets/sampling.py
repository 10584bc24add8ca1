"""Rows by which to read a question: the page's, and some more that have the values that it may mean.

The added rows are put together from several, so nothing about a sample may be stated.
"""

from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from contextlib import suppress
from decimal import Decimal, InvalidOperation
from itertools import islice
from typing import Any

from ..tables.terms import terms
from .sql import words
from .sql.rows import Source, Sql, chained, masked, sql

Row = dict[str, Any]
Values = dict[str, list]

MAX_TERMS, MAX_FOUND, MAX_NAMED, MAX_LABELS = 8, 40, 6, 12
ROWS_PER_VALUE = 4
# For each set of the question's words, the shortest few values that have just those.
SEARCH = """
    SELECT value FROM (
        SELECT value, row_number() OVER (PARTITION BY {} ORDER BY length(value), value) AS rank
        FROM ({}) found
    ) ranked WHERE rank <= 4 ORDER BY rank LIMIT {}
"""


def _searched(source: Source, name: str, wanted: Collection[str], page: Sequence[Row]) -> list[str]:
    """A term that most cells have, as "INV" in a column of invoice numbers, would find every row."""
    shown = [set(terms(text[:200])) for text in {row[name] for row in page} if text]
    telling = [term for term in wanted if sum(term in own for own in shown) <= max(len(shown) / 2, 2)]
    if not telling:
        return []
    column = source[name]
    found = source.select(sql("DISTINCT {} AS value", column), words.may_have_any(column, telling))
    hits = chained(", ", [words.may_have_any(Sql("value"), [term]) for term in telling])
    return [value for (value,) in source.fetch(sql(SEARCH, hits, found, MAX_FOUND))]


def _numbers_in(wanted: Collection[str]) -> Iterator[Decimal]:
    for term in wanted:
        with suppress(InvalidOperation):
            yield from [Decimal(term)] if term[0].isdigit() else []


def _measures(source: Source, wanted: Collection[str]) -> tuple[Values, Values]:
    """Of each column of numbers or dates: its ends and any zero, and the question's numbers that it has."""
    names = [name for name, column in source.columns.items() if column.kind != "text"]
    ends: Values = {name: [] for name in names}
    named: Values = {name: [] for name in names}
    wishes = [(ends[name], sql(end, source[name])) for name in names for end in ("min({})", "max({})")]
    for name in (name for name in names if source.columns[name].kind == "number"):
        for into, number in [(ends, 0), *((named, each) for each in _numbers_in(wanted))]:
            wishes.append((into[name], sql("min({}) FILTER (WHERE {} = {})", *[source[name]] * 2, number)))
    values = source.one(chained(", ", [what for _, what in wishes])) if wishes else ()
    for (into_list, _), value in zip(wishes, values, strict=True):
        if value is not None and value not in into_list:
            into_list.append(value)
    return ends, named


def _fullest(texts: Sequence[str], asked: Collection[str]) -> list[str]:
    """Those with words of the question, the best fits first."""
    shared = {text: set(terms(text[:500])).intersection(asked) for text in texts if masked(text) == text}
    groups: dict[frozenset[str], list[str]] = {}
    for text in sorted(filter(shared.get, shared), key=lambda text: (-len(shared[text]), len(text), text)):
        groups.setdefault(frozenset(shared[text]), []).append(text)
    # Two of a kind show that a word is only a part of several names.
    kept = [texts[:2] for own, texts in groups.items() if not any(own < other for other in groups)]
    return [text for texts in kept for text in texts][:MAX_NAMED]


def _changes(ends: Values, labels: Values, named: Values, key: str) -> Iterator[Row]:
    """Each named value comes with and without the others, and beside several labels."""

    def varied(step: int) -> Row:
        return {name: own[step % len(own)] for name, own in labels.items() if own and name != key}

    yield from ({key: value} for value in named.get(key, ()))
    yield from ({name: value} for name, values in ends.items() for value in values)
    yield from map(varied, range(max(map(len, labels.values()), default=0)))
    yield {name: None for name in named if name != key}
    others = {name: values for name, values in named.items() if values and name != key}
    together = {name: values[0] for name, values in others.items()}
    for rank in range(MAX_NAMED):
        for name, values in others.items():
            for step in range(ROWS_PER_VALUE) if rank < len(values) else ():
                yield varied(step) | (together if step < 2 else {}) | {name: values[rank]}


def _tie_breaks(rows: Sequence[Row], names: Collection[str]) -> Row:
    """A tie by chance would cast doubt on the reading that asks for the most common value."""
    tops = {name: Counter(row[name] for row in rows if row[name]).most_common(1) for name in names}
    return {name: top[0][0] for name, top in tops.items() if top and top[0][1] > 1}


def added_rows(
    source: Source, key: str, page: Sequence[Row], spare: Sequence[Row], asked: Sequence[str]
) -> list[Row]:
    """`asked` are the question's terms that may name something. `spare` rows lend their other cells."""
    labels = {name: column.labels for name, column in source.columns.items() if column.labels}
    known = {term for texts in labels.values() for text in texts for term in terms(text)}
    wanted = [term for term in dict.fromkeys(asked) if term not in known][:MAX_TERMS]
    ends, named = _measures(source, wanted)
    texts = [name for name, column in source.columns.items() if column.kind == "text"]
    for name in texts:
        named[name] = _fullest(labels.get(name) or _searched(source, name, wanted, page), asked)
    # A name or an end that came twice would look like a tie.
    for values, name in [*((ends, name) for name in ends), *([(named, key)] if key in named else [])]:
        values[name] = [value for value in values[name] if all(row[name] != value for row in page)]
    taken = {**ends, key: [*named[key], *ends.get(key, ())]} if key in named else ends
    free = (row for row in spare if not any(row[name] in values for name, values in taken.items()))
    few = {name: list(own) for name, own in labels.items() if len(own) <= MAX_LABELS}
    added = [row | change for change, row in zip(_changes(ends, few, named, key), free, strict=False)]
    return [*added, *(row | _tie_breaks([*page, *added], texts) for row in islice(free, 1))]
