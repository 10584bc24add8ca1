"""The thing that someone asks for by name."""

from widgets import NotFound, Refused
from widgets.toolkit import names

from ..models import MAX_NAME

MAX_CHOICES = 5


def pick(wanted: str, titles: dict[str, str], what: str) -> str:
    """The key of the first such title in any letter case, or else of the only title that holds it."""
    folded = names.fold(wanted)
    near = [key for key, title in titles.items() if folded and folded in names.fold(title)]
    if exact := [key for key in near if names.fold(titles[key]) == folded]:
        return exact[0]
    if not near:
        raise NotFound(f"You have no {what} named “{wanted[:MAX_NAME]}”.")
    if len(choices := dict.fromkeys(f"“{titles[key]}”" for key in near)) > 1:
        raise Refused(f"Which {what}: {' or '.join(list(choices)[:MAX_CHOICES])}?")
    return near[0]
