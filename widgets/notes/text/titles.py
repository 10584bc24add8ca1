"""Titles and workspace names, which are also file names and the targets of wiki links."""

import re
from posixpath import splitext

from widgets import Refused
from widgets.toolkit import names

MAX_TITLE = 200
MAX_DERIVED_TITLE = 60
MAX_FOLDER = 400
MAX_WORKSPACE_NAME = 80
RESERVED = re.compile(r"[/\\\[\]|`]|#(?=\S)")


def file_name(text: str, what: str, limit: int) -> str:
    name = names.tidy(text, what, limit)
    if not name.strip("."):
        raise Refused(f"A {what}’s name cannot be only dots.")
    return name


def title(text: str) -> str:
    if found := RESERVED.search(text):
        raise Refused(f"A title cannot contain “{found[0]}”, because links and file names use it.")
    return file_name(text, "note", MAX_TITLE)


def folder(parts: list[str]) -> str:
    if len(path := "/".join(parts)) > MAX_FOLDER:
        raise Refused(f"The folder “{path[:40]}…” has a path of over {MAX_FOLDER} characters.")
    return path


def of_file(path: str) -> tuple[str, str, str]:
    """The folder, title and suffix of an imported note, which need not be one that a link can name."""
    stem, suffix = splitext(path)
    *folders, name = stem.split("/")
    if len(name) > MAX_TITLE:
        raise Refused(f"The name of “{name[:40]}…” is over {MAX_TITLE} characters.")
    return folder(folders), name, suffix


def title_from(text: str) -> str:
    """A title for a note that has none: the start of its first line."""
    line = RESERVED.sub(" ", text.strip().partition("\n")[0])
    words = " ".join(line.split()).lstrip("#>*-. ")
    if len(words) > MAX_DERIVED_TITLE:
        words = words[:MAX_DERIVED_TITLE].rsplit(" ", 1)[0]
    return words or "Untitled"
