"""Names as people type them."""

from collections.abc import Collection, Iterable
from itertools import count
from typing import TypeVar

from uistate.errors import NotFound
from widgets import Refused

from .models import MAX_NAME

T = TypeVar("T")


def tidy(text: str, what: str) -> str:
    if not (name := " ".join(text.split())):
        raise Refused(f"Give the {what} a name.")
    if len(name) > MAX_NAME:
        raise Refused(f"A {what}’s name can have up to {MAX_NAME} characters, and this has {len(name):,}.")
    return name


def unused(name: str, taken: Collection[str], separator: str = " ") -> str:
    numbered = (f"{name}{separator}{number}" for number in count(2))
    return next(other for other in numbered if other not in taken) if name in taken else name


def pick(wanted: str, among: Iterable[T], what: str) -> T:
    """The first thing with that name in any letter case, or else the only one whose name holds it."""
    folded = " ".join(wanted.casefold().split())
    near = [thing for thing in among if folded and folded in str(thing).casefold()]
    if exact := [thing for thing in near if str(thing).casefold() == folded]:
        return exact[0]
    if not near:
        raise NotFound(f"You have no {what} named “{wanted[:MAX_NAME]}”.")
    if len(choices := dict.fromkeys(f"“{thing}”" for thing in near)) > 1:
        raise Refused(f"Which {what}: {' or '.join(list(choices)[:5])}?")
    return near[0]
