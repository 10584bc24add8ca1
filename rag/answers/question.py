"""A question's words, numbers and dates, and which of them name something."""

import re
from collections.abc import Collection, Iterator
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime, timedelta
from functools import cached_property
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from samepage_core.english import typos
from samepage_core.english.text import fold, wordset

from ..tables import cells
from ..tables.clock import MONTHS, WEEKDAYS, Clock
from ..tables.terms import ORDINALS, TOKEN, term_of, tokens
from .vectors import UNKNOWN, Vectors

MAX_WORDS = 40
# These name nothing, so that even a yes or a no may leave them unexplained.
FUNCTION_WORDS = wordset("""
    a an the this that these those there here it its they them their he she his her him we us our i me my
    you your is are was were am be been being do does did has have had got get will would can could should s
    t m re ve ll d isn aren wasn doesn didn don hasn haven isnt arent doesnt didnt dont whats whos wheres
    hows im ive u of in on at to for from by with as and or but so if about than any anything anyone some
    something all every everything everyone both each what which who whom whose when where why how many much
    one ones please now yet still already currently right just also too ever actually really then tell know
    listed list marked set turned switched called named not no off
""")
AUXILIARIES = wordset("""
    is are was were am do does did has have had will can any anything anyone all everything got isnt arent
""")
NEGATIONS = wordset(
    "not no t never without isnt arent doesnt didnt dont havent hasnt except besides other non"
)
# The words whose direction is the same in any column. "Older" and "faster" are left to the scorer.
UPWARDS = wordset("""
    more most over above greater greatest higher highest bigger biggest larger largest longer longest later
    latest after exceed exceeds pricier priciest maximum
""")
DOWNWARDS = wordset("""
    less least fewer fewest under below lower lowest smaller smallest shorter shortest earlier earliest
    before cheaper cheapest minimum
""")
CURRENCIES = {"$": ("usd", "dollar"), "€": ("eur", "euro"), "£": ("gbp", "pound"), "¥": ("jpy", "yen")}
# A question may have one of these where the screen has another. Vectors would not tell it from an opposite.
_SYNONYMS = [
    ("required", "mandatory", "compulsory", "obligatory", "need", "needed", "must"),
    ("empty", "blank", "unfilled"),
    ("description", "text"),
    ("live", "published"),
    ("draft", "unpublished"),
    ("customer", "client", "buyer"),
    ("quantity", "qty"),
    ("superuser", "superadmin"),
]
_LIMITING = UPWARDS | DOWNWARDS | {"than"}
_OPERATING = _LIMITING | wordset("add up sum average altogether overdue show")
_DAYS_AWAY = {"yesterday": -1, "today": 0, "todays": 0, "tonight": 0, "tomorrow": 1, "tomorrows": 1}
_STEPS = {"last": -1, "this": 0, "next": 1}

Span = frozenset[int]


class Period(NamedTuple):
    span: Span
    first: float
    last: float


class Amount(NamedTuple):
    span: Span
    number: float
    is_time: bool = False
    unit: str = ""


@dataclass
class Question:
    words: list[str]
    terms: list[str]
    ids: list[int]
    # Written as a name, a number or a word that the vectors lack.
    names: Span
    on_screen: Span
    amounts: list[Amount]
    periods: list[Period]
    content: Span
    currencies: set[str]
    vectors: Vectors
    similarities: dict[tuple[str, ...], np.ndarray]

    def has(self, wanted: Collection[str]) -> bool:
        return any(word in wanted for word in self.words)

    @property
    def opens_with_a_verb(self) -> bool:
        opening = [word for word in self.words if word not in ("and", "so", "but", "ok", "hey")][:1]
        return bool(AUXILIARIES.intersection(opening))

    @property
    def asks_yes_or_no(self) -> bool:
        """Or could, as the fragment "door locked?" does."""
        is_open = self.has(("what", "which", "who", "how", "when", "where", "why", "whats", "or"))
        return self.opens_with_a_verb or not is_open

    @cached_property
    def comparison(self) -> str:
        """One of <, <=, > and >=, if the words leave no doubt which."""
        text = " ".join(self.words)
        if re.search("at least|or (?:more|over|above|higher|later)", text):
            return ">="
        if re.search("at most|or (?:less|fewer|under|below|lower|earlier)", text):
            return "<="
        if self.has(UPWARDS) == self.has(DOWNWARDS):
            return ""
        return ">" if self.has(UPWARDS) else "<"

    @cached_property
    def denies(self) -> bool:
        return self.has(NEGATIONS | {"off", "disabled", "nobody"}) or any(
            re.match(r"un\w+(?:ed|d)$", w) for w in self.words
        )

    def beside(self, span: Span) -> tuple[str, str, str]:
        """The two terms before a span, and the one after it."""
        padded = ["", "", *self.terms, ""]
        return (padded[min(span)], padded[min(span) + 1], padded[max(span) + 3]) if span else ("-", "-", "-")

    @property
    def place(self) -> int:
        """The 2 of "second" or "2nd", or else 1."""
        places = [
            t
            for w, t in zip(self.words, self.terms, strict=True)
            if w in ORDINALS or re.fullmatch(r"[1-9][a-z]+", w)
        ]
        return max([1, *map(int, places)])

    def similarity(self, words: tuple[str, ...]) -> np.ndarray:
        """Of each of the question's words to the nearest of `words`."""
        if words not in self.similarities:
            theirs = self.vectors.rows[[self.vectors.id_of(word) for word in words] or [UNKNOWN]]
            self.similarities[words] = (self.vectors.rows[self.ids] @ theirs.T).max(axis=1)
        return self.similarities[words]

    def nearness(self, words: tuple[str, ...]) -> float:
        similarity = self.similarity(words)
        return max((float(similarity[at]) for at in self.content), default=0)


def _month(year: int, month: int) -> tuple[datetime, datetime]:
    months = year * 12 + month - 1
    return datetime(months // 12, months % 12 + 1, 1), datetime((months + 1) // 12, (months + 1) % 12 + 1, 1)


def _periods(words: list[str], clock: Clock) -> Iterator[tuple[range, datetime, datetime]]:
    """Each with the moment at which it begins, and the one at which it has ended."""
    today = datetime(clock.now.year, clock.now.month, clock.now.day)
    months, weekdays = ([term_of(name.lower()) for name in names] for names in (MONTHS, WEEKDAYS))
    for at, word in enumerate(words):
        term, step = term_of(word), _STEPS.get(words[at - 1]) if at else None
        if word in _DAYS_AWAY or term in weekdays:
            away = _DAYS_AWAY[word] if word in _DAYS_AWAY else (weekdays.index(term) - today.weekday()) % 7
            day = today + timedelta(days=away - 7 if step == -1 else away)
            yield range(at, at + 1), day, day + timedelta(days=1)
        elif step is not None and word == "week":
            monday = today + timedelta(days=7 * step - today.weekday())
            yield range(at - 1, at + 1), monday, monday + timedelta(days=7)
        elif step is not None and word == "month":
            yield range(at - 1, at + 1), *_month(today.year, today.month + step)
        elif step is not None and word == "year":
            yield (
                range(at - 1, at + 1),
                datetime(today.year + step, 1, 1),
                datetime(today.year + step + 1, 1, 1),
            )
        elif term in months:
            yield _around_month(words, at, months.index(term) + 1, today.year)
        elif re.fullmatch(r"1[5-9]\d\d|20\d\d", word) and not set(
            map(term_of, words[max(at - 2, 0) : at])
        ) & {*months}:
            yield range(at, at + 1), datetime(int(word), 1, 1), datetime(int(word) + 1, 1, 1)


def _around_month(words: list[str], at: int, month: int, year: int) -> tuple[range, datetime, datetime]:
    used, day = [at], 0
    for near in (at - 1, at + 1, at + 2):
        digits = term_of(words[near]) if 0 <= near < len(words) and words[near][0].isdigit() else ""
        if re.fullmatch(r"1[5-9]\d\d|20\d\d", digits):
            used, year = [*used, near], int(digits)
        elif re.fullmatch(r"\d\d?", digits) and near < at + 2 and not day:
            used, day = [*used, near], int(digits)
    first, after = _month(year, month)
    with suppress(ValueError):
        first = first.replace(day=day)
        after = first + timedelta(days=1)
    return range(min(used), max(used) + 1), first, after


def _amounts(text: str, found: list[re.Match[str]], terms: list[str]) -> Iterator[Amount]:
    taken = 0
    for at, token in enumerate(found):
        if token.start() < taken:
            continue
        if time := cells.TIME.match(text, token.start()):
            taken = time.end()
            span = frozenset(i for i, other in enumerate(found) if time.start() <= other.start() < taken)
            yield Amount(span, cells.time_of_day(time[0]) or 0, is_time=True)
        elif re.fullmatch(r"\d{1,15}(?:\.\d+)?", terms[at]):
            unit = found[at + 1][0] if at + 1 < len(found) else ""
            scale = {"k": 1e3, "thousand": 1e3, "million": 1e6}.get(unit)
            sign = -1 if re.search(r"(?:^| )-$", text[: token.start()]) else 1
            span = frozenset([at, at + 1] if scale else [at])
            yield Amount(span, sign * float(terms[at]) * (scale or 1), unit="" if scale else unit)


def _mended(word: str, on_screen: Collection[str], vectors: Vectors) -> str:
    """Only what is no word at all is taken for a typo."""
    if (
        len(word) < 4
        or not word.isalpha()
        or word in on_screen
        or word in vectors.ids
        or word in FUNCTION_WORDS
    ):
        return word
    found = typos.corrections(word, on_screen) or typos.corrections(word, FUNCTION_WORDS)
    return max(found, key=lambda pair: pair[::-1])[0] if found else word


def _as_on_screen(word: str, on_screen: Collection[str]) -> str:
    alike = next((group for group in _SYNONYMS if word in group), ())
    return next((each for each in (word, *alike) if each in on_screen), word)


def naming_terms(text: str) -> list[str]:
    """Those that a cell might be meant by, before any word is taken for a typo."""
    words = tokens(text)[:MAX_WORDS]
    return [
        term_of(word)
        for before, word in pairwise(["", *words])
        if word not in FUNCTION_WORDS | _OPERATING and not (word[0].isdigit() and before in _LIMITING)
    ]


def parse(text: str, on_screen: Collection[str], vectors: Vectors, clock: Clock) -> Question:
    folded = fold(text)
    found = list(TOKEN.finditer(folded))[:MAX_WORDS]
    words = [_as_on_screen(_mended(token[0], on_screen, vectors), on_screen) for token in found]
    terms, ids = [term_of(word) for word in words], [vectors.id_of(word) for word in words]
    content = frozenset(at for at, word in enumerate(words) if word not in FUNCTION_WORDS)
    capitals = {fold(word) for word in TOKEN.findall(text)[1:] if word[0].isupper() and not text.isupper()}
    names = frozenset(
        at for at in content if words[at] in capitals or ids[at] == UNKNOWN or words[at][0].isdigit()
    )
    periods = [
        Period(frozenset(span), clock.seconds(first), clock.seconds(after) - 1)
        for span, first, after in _periods(words, clock)
    ]
    amounts = list(_amounts(folded, found, terms))
    currencies = {sign for sign, spelt in CURRENCIES.items() if sign in text or set(spelt) & set(terms)}
    shown = frozenset(at for at in content if words[at] in on_screen)
    return Question(words, terms, ids, names, shown, amounts, periods, content, currencies, vectors, {})
