"""The thing that someone asks for by name."""

from collections.abc import Iterable
from typing import Protocol, TypeVar

from widgets import NotFound, Refused
from widgets.toolkit import names

from ..models import MAX_NAME

MAX_CHOICES = 5


class Titled(Protocol):
    @property
    def title(self) -> str: ...


T = TypeVar("T", bound=Titled)


def pick(wanted: str, among: Iterable[T], what: str) -> T:
    """The first thing with that name in any letter case, or else the only one whose name holds it."""
    folded = names.fold(wanted)
    near = [thing for thing in among if folded and folded in names.fold(thing.title)]
    if exact := [thing for thing in near if names.fold(thing.title) == folded]:
        return exact[0]
    if not near:
        raise NotFound(f"You have no {what} named “{wanted[:MAX_NAME]}”.")
    if len(choices := dict.fromkeys(f"“{thing.title}”" for thing in near)) > 1:
        raise Refused(f"Which {what}: {' or '.join(list(choices)[:MAX_CHOICES])}?")
    return near[0]
