"""The ways in which a question can pick rows of a table."""

from collections.abc import Iterator
from dataclasses import dataclass

from . import english
from .lexicon import SCALES, STATES, classes_of
from .matching import HINT, RELATED, Cover, Matcher, merge, scaled
from .question import NOUN
from .tables import Column, Table, magnitude

WEAKEST = 0.3


@dataclass(eq=False)
class Condition:
    """`how` is name, value, flag, limit, rank or position. The last two choose among the rest's rows."""

    how: str
    column: Column
    cover: Cover
    rows: frozenset[int] = frozenset()
    sign: int = 1
    wanted: str = ""
    bonus: float = 0.0

    def apply(self, rows: list[int]) -> list[int]:
        if self.how == "position":
            return rows[self.sign :][:1]
        if self.how == "rank":
            sizes = {
                row: self.sign * size for row in rows if (size := self.column.magnitudes.get(row)) is not None
            }
            top = max(sizes.values(), default=0)
            return [row for row, size in sizes.items() if size == top]
        return [row for row in rows if row in self.rows]


def _negated(cover: Cover, matcher: Matcher) -> bool:
    return matcher.question.terms[max(cover, key=cover.__getitem__)].negated


def _names(text: str, cover: Cover, matcher: Matcher) -> bool:
    """A name is given by its own words or by a noun like them, not by a loosely related verb."""
    needs = [matcher.question.terms[term].need for term in cover]
    return max(cover.values()) > 0.7 or any(
        need == NOUN or (need > NOUN and " " not in text) for need in needs
    )


def _by_value(table: Table, column: Column, matcher: Matcher) -> Iterator[Condition]:
    texts, heading = column.texts, matcher.cover(column.heading)
    numbers = [term.word for term in matcher.question.terms if term.word[0].isdigit()]
    if (
        numbers
        and not texts
        and (matcher.gain(heading) > RELATED or column is table.key or "id" in column.classes)
    ):
        texts = Column("", [str(value) for value in column.values]).texts
    is_name = column is table.key
    match = matcher.status if not is_name and len(texts) < 50 else matcher.match
    for sign in (1,) if is_name else (1, -1):
        covers = {
            text: own for text in texts if (own := match(text).cover if sign > 0 else match(text).opposed)
        }
        if is_name:
            # In a table of notes, the word "notes" alone does not pick the row "Meeting Notes".
            own_words = {term for term, strength in matcher.cover(table.title).items() if strength > 0.75}
            covers = {
                text: cover
                for text, cover in covers.items()
                if match(text).share > 0.9 or cover.keys() - own_words
            }
            covers = {text: cover for text, cover in covers.items() if _names(text, cover, matcher)}
        gains = {text: gain for text, cover in covers.items() if (gain := matcher.gain(cover)) >= WEAKEST}
        chosen: list[str] = []
        cover: Cover = {}
        # The best values, and then those that other words name: "Ann or Bob".
        for text in sorted(gains, key=gains.__getitem__, reverse=True):
            tied = not chosen or gains[text] > gains[chosen[0]] - (0.02 if is_name else 0.12)
            apart = any(strength > 0.75 and term not in cover for term, strength in covers[text].items())
            if tied or (apart and matcher.question.has("or", "and", "than", "vs", "versus")):
                chosen.append(text)
                cover = merge(cover, covers[text])
        if not chosen:
            continue
        rows = frozenset(row for text in chosen for row in texts[text])
        way = -sign if not is_name and _negated(cover, matcher) else sign
        cover = merge(scaled(cover, 1 if sign > 0 else 0.8), scaled(heading, 0.9))
        rows = rows if way > 0 else frozenset(range(table.size)) - rows
        wanted = " or ".join(chosen[:3])
        yield Condition("name" if is_name else "value", column, cover, rows, way, wanted)


def _by_presence(table: Table, column: Column, matcher: Matcher) -> Iterator[Condition]:
    match = matcher.match(column.heading)
    if not (match.cover or match.opposed) or (column.kind != "flag" and "status" in column.classes):
        return
    present = frozenset(row for row, value in enumerate(column.values) if value)
    for sign, cover in ((1, match.cover), (-1, match.opposed)):
        if matcher.gain(cover) >= WEAKEST:
            way = -sign if _negated(cover, matcher) else sign
            if column.kind == "flag" or (not table.is_record and (way < 0 or len(present) < table.size)):
                rows = present if way > 0 else frozenset(range(table.size)) - present
                yield Condition(
                    "flag", column, cover, rows, way, bonus=0.1 if column.kind == "flag" else -0.05
                )


def _by_size(table: Table, column: Column, matcher: Matcher) -> Iterator[Condition]:
    heading, limit = matcher.cover(column.heading), matcher.question.limit
    bound = magnitude(limit.number) if limit else None
    if (
        limit
        and bound is not None
        and column.magnitudes
        and (column.kind == "time") == (not limit.number.replace(".", "").isdigit())
    ):
        rows = frozenset(
            row
            for row, size in column.magnitudes.items()
            if (size - bound) * limit.sign > 0 or (limit.inclusive and size == bound)
        )
        bonus = 0.8 + 0.1 * (0 < len(rows) < table.size) + 0.05 * ("price" in column.classes)
        yield Condition("limit", column, heading, rows, limit.sign, limit.number, bonus)
    for index, term in enumerate(matcher.question.terms):
        scale = term.scale or {"last": {"time": 1}, "first": {"time": -1}}.get(term.word)
        if "change" in column.classes and (sign := english.CHANGES.get(term.word)):
            rows = frozenset(row for row, size in column.magnitudes.items() if size * sign > 0)
            yield Condition("limit", column, {**heading, index: 0.9}, rows, sign, "0")
        # "Which is slow?" asks much the same as "which is slowest?", but "late" is a state, not "latest".
        implied = not (scale or term.negated) and term.need > 0 and matcher.question.kind in ("", "person")
        implied = implied and not classes_of(term.word) & STATES - {"good", "bad"}
        scale = SCALES.get(term.word) if implied else scale
        if not scale or table.is_record or not column.magnitudes:
            continue
        measures = column.classes - {"time"} | {"time" if column.kind == "time" else "number"}
        named = {term: strength for term, strength in heading.items() if term != index}
        fitting = [(rank, name) for rank, name in enumerate(scale) if name in measures]
        # "Most milk" ranks by milk, whatever else could be ranked.
        terms = matcher.question.terms
        following = [
            strength for at, strength in named.items() if at > index and terms[at].phrase == term.phrase
        ]
        bonus = 0.1 + 0.4 * max(following, default=0) - 0.1 * table.is_map - 0.05 * (column.kind == "list")
        if fitting:
            rank, name = fitting[0]
            strength = (0.55 if name == "number" else 0.95 - 0.06 * rank) * (0.75 if implied else 1)
            yield Condition("rank", column, {**named, index: strength}, sign=scale[name], bonus=bonus)
        elif term.scale and matcher.gain(named) > WEAKEST:
            yield Condition(
                "rank", column, {**named, index: 0.5}, sign=list(scale.values())[-1], bonus=bonus - 0.1
            )


def _by_position(table: Table, key: Column, matcher: Matcher) -> Iterator[Condition]:
    newest = 0 if classes_of(f"{table.title} {table.widget.label}") & {"last", "message"} else -1
    for index, term in enumerate(matcher.question.terms):
        position = english.ORDINALS.get(term.word)
        if term.word in ("last", "latest", "newest"):
            position = newest
        elif term.word in ("top", "best", "winning", "leading"):
            position = 0
        elif term.word == "bottom":
            position = -1
        elif term.word in ("next", "upcoming"):
            position = _next(table)
        if position is not None:
            yield Condition(
                "position", key, {index: 0.5 if term.scale else HINT}, sign=position, wanted=term.word
            )


def _next(table: Table) -> int:
    """The row after the last that is done or current."""
    passed = [
        row
        for column in table.columns
        for row, value in enumerate(column.values[:200])
        if (value is True or "status" in column.classes)
        and classes_of(column.heading if value is True else str(value)) & {"done", "current", "underway"}
    ]
    return max(passed, default=-1) + 1


def conditions(table: Table, matcher: Matcher) -> list[Condition]:
    """The most promising first."""
    found = [
        condition
        for column in table.columns
        for way in (_by_value, _by_presence, _by_size)
        for condition in way(table, column, matcher)
    ]
    if table.key and not (table.is_record or table.is_map):
        found.extend(_by_position(table, table.key, matcher))
    return sorted(found, key=lambda condition: -matcher.gain(condition.cover) - condition.bonus)
