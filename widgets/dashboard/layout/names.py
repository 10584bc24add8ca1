"""Names as people type them."""

from collections.abc import Iterable
from itertools import chain, count
from typing import Protocol, TypeVar

from widgets import NotFound, Refused

from ..models import MAX_NAME


class Titled(Protocol):
    @property
    def title(self) -> str: ...


T = TypeVar("T", bound=Titled)


def tidy(text: str, what: str) -> str:
    if not (name := " ".join(text.split())):
        raise Refused(f"Give the {what} a name.")
    if len(name) > MAX_NAME:
        raise Refused(f"A {what}’s name can have up to {MAX_NAME} characters, and this has {len(name):,}.")
    return name


def unused(name: str, taken: Iterable[str], separator: str = " ") -> str:
    """The name, or else the name with a number, cut so that the two fit."""
    suffixes = (f"{separator}{number}" for number in count(2))
    numbered = (name[: MAX_NAME - len(suffix)] + suffix for suffix in suffixes)
    folded = {other.casefold() for other in taken}
    return next(free for free in chain([name], numbered) if free.casefold() not in folded)


def pick(wanted: str, among: Iterable[T], what: str) -> T:
    """The first thing with that name in any letter case, or else the only one whose name holds it."""
    folded = " ".join(wanted.casefold().split())
    near = [thing for thing in among if folded and folded in thing.title.casefold()]
    if exact := [thing for thing in near if thing.title.casefold() == folded]:
        return exact[0]
    if not near:
        raise NotFound(f"You have no {what} named “{wanted[:MAX_NAME]}”.")
    if len(choices := dict.fromkeys(f"“{thing.title}”" for thing in near)) > 1:
        raise Refused(f"Which {what}: {' or '.join(list(choices)[:5])}?")
    return near[0]
