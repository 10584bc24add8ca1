"""Splitting text into words, and looking them up in `english`."""

import re
from collections import defaultdict
from datetime import date
from functools import lru_cache

from samepage_core.english import failure
from samepage_core.english.messages import EMPTY_WORDS
from samepage_core.english.text import split, stem

from . import english

_PHRASE = re.compile(
    r"\b(?:" + "|".join(f"(?P<{word}>{phrase})" for word, phrase in english.PHRASES.items()) + r")\b"
)
_CAMEL = re.compile(r"(?<=[a-z]{2})(?=[A-Z][a-z])")
_DATE = re.compile(r"\d{4}-\d\d-\d\d")
_CLOCK = re.compile(r"(\d\d?)(:\d\d)")


def join_phrases(words: list[str]) -> list[str]:
    return _PHRASE.sub(lambda match: match.lastgroup or "", " ".join(words)).split()


@lru_cache(maxsize=50_000)
def tokens(text: str) -> tuple[str, ...]:
    """The words by which a question may refer to this text. A date is also known by its month and weekday."""
    if _DATE.match(text):
        try:
            day = date.fromisoformat(text[:10])
            return (*split(f"{day:%A %B %Y} {day.day}"), *tokens(text[11:16]))
        except ValueError:
            pass
    if clock := _CLOCK.fullmatch(text):
        hour = int(clock[1])
        spoken = f"{hour % 12 or 12}{clock[2].removesuffix(':00')}"
        return text, spoken, spoken + ("pm" if hour > 11 else "am")
    words = split(_CAMEL.sub(" ", text[:300]) if text[:1].islower() else text[:300])
    return tuple(join_phrases(words) if len(words) > 1 else words)


def _lines(text: str) -> list[tuple[list[str], list[str]]]:
    halves = (line.partition(":") for line in text.strip().splitlines())
    return [(left.split(), right.split()) for left, _, right in halves]


def _index(entries: list[tuple[str, list[str]]]) -> dict[str, frozenset[str]]:
    """By word, and under "~" by stem, so that "rating" and "rate" stay apart while "rated" is still found."""
    index = defaultdict(set)
    for name, words in entries:
        for word in words:
            index[word].add(name)
            index[f"~{stem(word)}"].add(name)
    return {key: frozenset(names) for key, names in index.items()}


def _look_up(index: dict[str, frozenset[str]], word: str) -> frozenset[str]:
    listed = [form for form in (word, word.removesuffix("s")) if form in _MEMBER_OF or form in _HINTS_AT]
    return frozenset().union(*(index.get(form, ()) for form in listed[:1] or [f"~{stem(word)}"]))


def stems(text: str) -> frozenset[str]:
    return frozenset(map(stem, text.split()))


_CLASSES = _lines(english.ATTRIBUTES) + _lines(english.SYNONYMS)
_MEMBER_OF = _index([(members[0], members) for members, _ in _CLASSES])
_HINTS_AT = _index([(members[0], hints) for members, hints in _CLASSES])
_OPPOSITES = [pair.split() for pair in english.OPPOSITES.split(",")]

FUNCTION_WORDS = EMPTY_WORDS
LIGHT_WORDS = frozenset(english.LIGHT_WORDS.split())
ATTRIBUTES = frozenset(members[0] for members, _ in _lines(english.ATTRIBUTES))
STATES = frozenset(english.STATES.split())
TROUBLE = frozenset(map(stem, failure.COMPLAINTS))
UNSAVED = stems(english.UNSAVED)
MEMBERS = sorted({word for members, _ in _CLASSES for word in members})
SCALES = {
    adjective: {name.lstrip("-"): -1 if name[0] == "-" else 1 for name in measured}
    for adjectives, measured in _lines(english.SCALES)
    for adjective in adjectives
}
KNOWN = frozenset().union(
    FUNCTION_WORDS, LIGHT_WORDS, MEMBERS, SCALES, english.IRREGULAR, english.ORDINALS,
    *(hints for _, hints in _CLASSES), failure.COMPLAINTS, f"{english.UNSAVED} {english.NUMBERS}".split(),
)  # fmt: skip


@lru_cache(maxsize=50_000)
def classes(word: str) -> frozenset[str]:
    return _look_up(_MEMBER_OF, word)


def classes_of(text: str) -> frozenset[str]:
    return frozenset().union(*map(classes, tokens(text)))


def hinted(word: str) -> frozenset[str]:
    return _look_up(_HINTS_AT, word).union(SCALES.get(word, ()))


def opposed(names: frozenset[str]) -> set[str]:
    return {pair[1 - side] for pair in _OPPOSITES for side in (0, 1) if pair[side] in names}


def graded(word: str) -> str:
    """The adjective that a comparative or superlative comes from, if this is one."""
    if word in english.IRREGULAR:
        return english.IRREGULAR[word]
    root = re.sub(r"(?:est|er)$", "", word)
    forms = (root, root + "e", root[:-1], root[:-1] + "y") if root != word else ()
    return next((form for form in forms if form in SCALES), "")
