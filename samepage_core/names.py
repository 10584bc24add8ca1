"""The names that users give to their things."""

import unicodedata
from collections.abc import Callable, Iterable
from itertools import chain, count

from .errors import Refused


def fold(name: str) -> str:
    """Equal for names that differ only in letter case, spacing or Unicode form."""
    return " ".join(unicodedata.normalize("NFC", name).casefold().split())


def tidy(text: str, what: str, limit: int) -> str:
    if not (name := " ".join(text.split())):
        raise Refused(f"Give the {what} a name: it cannot be empty.")
    if len(name) > limit:
        raise Refused(f"A {what}’s name can have up to {limit} characters, and this has {len(name):,}.")
    return name


def unused(name: str, is_taken: Callable[[str], bool], limit: int, separator: str = " ") -> str:
    """The name itself, or else "name 2", "name 3" and so on, cut to fit."""
    suffixes = (f"{separator}{number}" for number in count(2))
    numbered = (name[: limit - len(suffix)] + suffix for suffix in suffixes)
    return next(candidate for candidate in chain([name], numbered) if not is_taken(candidate))


def among(taken: Iterable[str]) -> Callable[[str], bool]:
    """A test of whether a name is one of these, when both are folded."""
    folded = set(map(fold, taken))
    return lambda name: fold(name) in folded
