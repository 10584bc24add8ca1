"""Comparing the words of a request with a label on the page."""

import re
from collections.abc import Callable, Iterable
from typing import TypeVar

from rapidfuzz.distance import OSA

from samepage_core.english.messages import content
from samepage_core.english.text import listing, split, stem, wordset

T = TypeVar("T")

NEGATIONS = wordset("no not non never without")
NAMED = 8
SHORTEST_WITH_A_SLIP = 5


def terms(text: str) -> frozenset[str]:
    """The stems that tell one label from another."""
    text = re.sub(r"\be-mail", "email", text, flags=re.IGNORECASE)
    return frozenset(map(stem, content(text))) | (NEGATIONS & set(split(text)))


def synonyms(*lines: str) -> list[frozenset[str]]:
    return [terms(line) for line in lines]


def is_part(said: frozenset[str], label: frozenset[str]) -> bool:
    """“Paid” is no part of “Not paid”."""
    return bool(said) and said <= label and not (label - said) & NEGATIONS


def _is_slip(typed: str, meant: str) -> bool:
    is_word = typed.isalpha() and max(len(typed), len(meant)) >= SHORTEST_WITH_A_SLIP
    # "Active" and "inactive", "pack" and "back": a slip is seldom in the first letter.
    return is_word and typed[0] == meant[0] and OSA.distance(typed, meant) == 1


def reworded(said: frozenset[str], label: frozenset[str], groups: Iterable[frozenset[str]]) -> frozenset[str]:
    """`said`, with the label's own word for each that is a synonym or a misspelling of one."""

    def own(word: str) -> str:
        alike = {other for group in groups if word in group for other in group}
        return next((other for other in sorted(label) if other in alike or _is_slip(word, other)), word)

    return frozenset(word if word in label else own(word) for word in said)


def closeness(said: frozenset[str], label: frozenset[str], groups: Iterable[frozenset[str]] = ()) -> int:
    """0 if the words do not name the label, and otherwise more for a closer match."""
    loosely = reworded(said, label, groups)
    tests = [is_part(loosely, label), bool(said) and loosely == label, is_part(said, label), said == label]
    return max((rank for rank, passed in enumerate(tests, 1) if passed and said), default=0)


def best(items: Iterable[T], rank: Callable[[T], int]) -> list[T]:
    """All that share the highest rank, unless that is 0."""
    ranked = [(rank(item), item) for item in items]
    top = max((number for number, _ in ranked), default=0)
    return [item for number, item in ranked if top and number == top]


def quoted(names: Iterable[str], conjunction: str = "or") -> str:
    distinct = [f"“{name[:80]}”" for name in dict.fromkeys(names)]
    more = [f"{len(distinct) - NAMED} more"] if len(distinct) > NAMED else []
    return listing(distinct[:NAMED] + more, conjunction)
