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
LITTER = {"__macosx", ".ds_store", "thumbs.db", "desktop.ini", ".git"}


def is_litter(name: str) -> bool:
    """Whether an import leaves out a file or folder of this name."""
    return name.lower() in LITTER or name.startswith("._")


def hides_notes(folder: str) -> bool:
    """Hidden folders hold an editor's settings, templates and trash, so an import finds no notes there."""
    return folder.startswith(".") or is_litter(folder)


def file_name(text: str, what: str, limit: int) -> str:
    name = names.tidy(text, what, limit)
    if not name.strip("."):
        raise Refused(f"A {what}’s name cannot be only dots.")
    return name


def title(text: str) -> str:
    if found := RESERVED.search(text):
        raise Refused(f"A title cannot contain “{found[0]}”, because links and file names use it.")
    name = file_name(text, "note", MAX_TITLE)
    if is_litter(f"{name}.md"):
        raise Refused("A title cannot begin with “._”, which marks a system file.")
    return name


def folder(parts: list[str]) -> str:
    if hidden := next(filter(hides_notes, parts), None):
        raise Refused(f"A note cannot be in “{hidden}”, which is the name of a hidden or system folder.")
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
