"""Titles and workspace names, which are also file names and the targets of wiki links."""

import re
import unicodedata
from collections.abc import Callable
from itertools import count

from widgets import Refused

MAX_TITLE = 200
MAX_FOLDER = 400
MAX_WORKSPACE_NAME = 80
RESERVED = re.compile(r"[/\\\[\]|`]|#(?=\S)")


def fold(name: str) -> str:
    return " ".join(unicodedata.normalize("NFC", name).casefold().split())


def tidy(name: str, what: str, limit: int) -> str:
    name = " ".join(name.split())
    if not name.strip("."):
        raise Refused(f"A {what} cannot be empty, or only dots.")
    if len(name) > limit:
        raise Refused(f"A {what} can have up to {limit} characters. This one has {len(name):,}.")
    return name


def title(text: str) -> str:
    if found := RESERVED.search(text):
        raise Refused(f"A title cannot contain “{found[0]}”, because links and file names use it.")
    return tidy(text, "title", MAX_TITLE)


def folder(parts: list[str]) -> str:
    if len(path := "/".join(parts)) > MAX_FOLDER:
        raise Refused(f"The folder “{path[:40]}…” has a path of over {MAX_FOLDER} characters.")
    return path


def title_from(text: str) -> str:
    """A title for a note that has none: the start of its first line."""
    line = RESERVED.sub(" ", text.strip().partition("\n")[0][:300])
    words = " ".join(line.split()).lstrip("#>*-. ")
    return (words if len(words) <= 60 else words[:60].rsplit(" ", 1)[0]) or "Untitled"


def unused(name: str, taken: Callable[[str], bool], limit: int = MAX_TITLE) -> str:
    """The name itself, or else "name 2", "name 3" and so on."""
    numbered = (name if number == 1 else f"{name[: limit - 7]} {number}" for number in count(1))
    return next(candidate for candidate in numbered if not taken(candidate))
