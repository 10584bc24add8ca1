"""A note as HTML: Markdown with wiki links, and its front matter as a table."""

from posixpath import splitext
from urllib.parse import quote, unquote

from django.urls import reverse
from django.utils.safestring import SafeString
from markdown_it.rules_core import StateCore
from markdown_it.rules_inline import StateInline
from markdown_it.token import Token

from widgets.markdown import SCHEME, Markdown

from . import syntax
from .links import Resolver
from .models import Note


def _wiki_link(state: StateInline, silent: bool) -> bool:
    found = syntax.WIKI_LINK.match(state.src, state.pos, state.posMax)
    if not found or state.linkLevel:
        return False
    if not silent:
        link = syntax.WikiLink.parse(found["inside"])
        opening = state.push("link_open", "a", 1)
        opening.attrs["href"], opening.meta["link"] = "", link
        label = link.label or " › ".join(filter(None, [link.target, link.heading])) or found[0]
        state.push("text", "", 0).content = label
        state.push("link_close", "a", -1)
    state.pos = found.end()
    return True


def _local_link(token: Token) -> syntax.WikiLink | None:
    """A wiki link, or a Markdown link to a file or a heading, which is treated alike."""
    if "link" in token.meta:
        return token.meta["link"]
    href = str(token.attrs["href"])
    if SCHEME.match(href) or href.startswith("/"):
        return None
    path, _, heading = href.partition("#")
    return syntax.WikiLink(unquote(path).replace("\0", ""), unquote(heading))


def _connect(state: StateCore) -> None:
    note: Note = state.env["note"]
    tokens = (token for block in state.tokens for token in block.children or () if token.type == "link_open")
    found = [(token, link) for token in tokens if (link := _local_link(token))]
    resolver = Resolver(note.workspace_id, (link.target for _, link in found))
    home = reverse("samepage:workspace", args=[note.workspace_id])
    for token, link in found:
        to = resolver.resolve(link.target, note.folder) if link.target else note
        if to:
            href = to.get_absolute_url() + (f"#{quote(link.heading)}" if link.heading else "")
            token.attrs = {"href": href, "data-link": link.target}
        elif splitext(link.target)[1].lower() in syntax.FILE_SUFFIXES:
            token.attrs = {"class": "sp-file-link", "title": "Files other than notes are not shown"}
        else:
            hint = "This note does not exist yet. Follow the link to create it."
            token.attrs = {"href": home, "data-link": link.target, "class": "sp-dangling", "title": hint}


def _number_tasks(state: StateCore) -> None:
    """Each box gets its line in the note, so that a click can tick it."""
    for block in state.tokens:
        if block.map and block.children and block.children[0].attrs.get("class") == "sp-task-box":
            block.children[0].attrs["data-line"] = state.env["first_line"] + block.map[0]


_markdown = Markdown()
_markdown.inline.ruler.before("link", "wiki_link", _wiki_link)
_markdown.core.ruler.push("connect", _connect)
_markdown.core.ruler.push("number_tasks", _number_tasks)


def _table(properties: dict[str, list[str]]) -> str:
    def cell(text: str) -> str:
        return " ".join(text.split()).replace("|", "\\|")[:2000]

    rows = [
        f"| {cell(name)} | {cell(', '.join(values))} |\n" for name, values in properties.items() if values
    ]
    return "| Property | Value |\n| - | - |\n" + "".join(rows) if rows else ""


def render(note: Note, limit: int | None = None) -> tuple[SafeString, SafeString]:
    """The properties, and the first `limit` characters of the text."""
    properties, text = syntax.split(note.body)
    env = {"note": note, "first_line": note.body.count("\n") - text.count("\n")}
    return _markdown.html(_table(properties), **env), _markdown.html(text[:limit], **env)
