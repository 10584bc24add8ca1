"""A note as HTML: Markdown with wiki links, and its front matter as a table."""

from urllib.parse import quote

from django.urls import reverse
from django.utils.safestring import SafeString
from markdown_it.rules_core import StateCore

from .. import links
from ..models import Attachment, Note
from ..text import parsing, syntax
from ..text.parsing import LocalLink

MAX_CELL_CHARS = 2000


def _dangling(href: str, link: LocalLink, hint: str) -> dict[str, str]:
    return {"href": href, "data-link": link.target, "class": "sp-dangling", "title": hint}


def _attributes(link: LocalLink, to: Note | Attachment | None, home: str) -> dict[str, str]:
    if isinstance(to, Attachment):
        href = reverse("samepage:attachment", args=[to.workspace_id, to.pk])
        return {"href": href, "download": "", "title": "Download this file"}
    if to and to.deleted_at and link.target:
        return _dangling(to.get_absolute_url(), link, "This note was deleted. Follow the link to restore it.")
    if to:
        href = to.get_absolute_url() + (f"#{quote(link.heading)}" if link.heading else "")
        return {"href": href, "data-link": link.target}
    if link.names_a_file:
        return {"class": "sp-file-link", "title": "This file is not in the workspace"}
    return _dangling(home, link, "This note does not exist yet. Follow the link to create it.")


def _connect(state: StateCore) -> None:
    note: Note = state.env["note"]
    tokens = (token for block in state.tokens for token in block.children or ())
    found = [(token, link) for token in tokens if (link := parsing.link_of(token))]
    destinations = links.destinations(note, {link.target for _, link in found})
    home = reverse("samepage:workspace", args=[note.workspace_id])
    for token, link in found:
        token.attrs = {**_attributes(link, destinations[link.target], home)}


def _number_tasks(state: StateCore) -> None:
    """Each box gets its line in the note, so that a click can tick it."""
    for block in state.tokens:
        if block.map and block.children and block.children[0].attrs.get("class") == "sp-task-box":
            block.children[0].attrs["data-line"] = state.env["first_line"] + block.map[0]


_markdown = parsing.note_markdown()
_markdown.core.ruler.push("connect", _connect)
_markdown.core.ruler.push("number_tasks", _number_tasks)


def _table(properties: dict[str, list[str]]) -> str:
    def cell(text: str) -> str:
        return " ".join(text.split()).replace("|", "\\|")[:MAX_CELL_CHARS]

    rows = [
        f"| {cell(name)} | {cell(', '.join(values))} |\n" for name, values in properties.items() if values
    ]
    return "| Property | Value |\n| - | - |\n" + syntax.UNSTORABLE.sub("", "".join(rows)) if rows else ""


def render(note: Note, limit: int | None = None) -> tuple[SafeString, SafeString]:
    """The properties, and the first `limit` characters of the text."""
    properties, text = syntax.split(note.body)
    env = {"note": note, "first_line": note.body.count("\n") - text.count("\n")}
    return _markdown.html(_table(properties), **env), _markdown.html(text[:limit], **env)
