"""Markdown from people and models, as HTML that is safe inside a widget and fetches nothing."""

import re

import nh3
from django.utils.html import format_html
from django.utils.safestring import SafeString, mark_safe
from markdown_it import MarkdownIt
from markdown_it.rules_core import StateCore
from markdown_it.token import Token

from . import footnotes, limits

SCHEMES = {"http", "https", "mailto", "tel"}
SCHEME = re.compile(r"([a-z][a-z0-9+.-]*):", re.IGNORECASE)
TASKS = {"[ ] ": "sp-task", "[x] ": "sp-task sp-task-done", "[X] ": "sp-task sp-task-done"}

_cleaner = nh3.Cleaner(
    tags={"a", "blockquote", "br", "code", "em", "hr", "li", "ol", "p", "pre", "s", "span", "strong", "ul"}
    | {"h1", "h2", "h3", "h4", "h5", "h6", "table", "tbody", "td", "th", "thead", "tr"}
    | {"div", "sup"},
    attributes={
        "a": {"href", "title", "target", "class", "data-link", "download"},
        "span": {"class", "role", "aria-label", "data-line"},
        "li": {"class"},
        "div": {"class"},
        "sup": {"class"},
        "ol": {"start"},
        "td": {"align"},
        "th": {"align"},
    },
    set_tag_attribute_values={"pre": {"tabindex": "0"}, "table": {"tabindex": "0"}},
    url_schemes=SCHEMES,
)


def _images_as_links(tokens: list[Token]) -> list[Token]:
    """An image would be fetched unasked, and its address can carry data away."""
    result: list[Token] = []
    in_link = False
    for token in tokens:
        in_link = token.type == "link_open" or (in_link and token.type != "link_close")
        if token.type != "image":
            result.append(token)
            continue
        label = Token("text", "", 0, content=f"Image: {token.content or token.attrs['src']}")
        opening = Token("link_open", "a", 1, attrs={"href": token.attrs["src"]})
        result += [label] if in_link else [opening, label, Token("link_close", "a", -1)]
    return result


def _vet_links(tokens: list[Token]) -> list[Token]:
    result: list[Token] = []
    refused = ""
    for token in tokens:
        if token.type == "link_open":
            href = str(token.attrs["href"])
            scheme = found[1].lower() if (found := SCHEME.match(href)) else ""
            refused = "" if scheme in SCHEMES else scheme
            if scheme in ("http", "https") or href.startswith("//"):
                token.attrs["target"] = "_blank"
        if not (refused and token.tag == "a"):
            result.append(token)
        elif token.type == "link_close":
            result += [
                Token("span_open", "span", 1, attrs={"class": "sp-refused-link"}),
                Token("text", "", 0, content=f" (not linked: {refused}: addresses are not allowed)"),
                Token("span_close", "span", -1),
            ]
    return result


def _mark_task(item: Token, words: list[Token]) -> None:
    box = words[0].content[:4] if words and words[0].type == "text" else ""
    if box in TASKS:
        item.attrs["class"] = TASKS[box]
        words[0].content = words[0].content[4:]
        attrs = {"class": "sp-task-box", "role": "img", "aria-label": "To do" if box == "[ ] " else "Done"}
        words[:0] = [Token("span_open", "span", 1, attrs={**attrs}), Token("span_close", "span", -1)]


def _adapt(state: StateCore) -> None:
    for index, token in enumerate(state.tokens):
        # The content security policy forbids style attributes.
        if style := token.attrs.pop("style", None):
            token.attrs["align"] = str(style).removeprefix("text-align:")
        if token.children:
            token.children = _vet_links(_images_as_links(token.children))
            if index >= 2 and state.tokens[index - 2].type == "list_item_open":
                _mark_task(state.tokens[index - 2], token.children)


class Markdown(MarkdownIt):
    """CommonMark with tables, task lists, footnotes and bare addresses. Raw HTML stays text."""

    def __init__(self) -> None:
        super().__init__("commonmark", {"html": False, "linkify": True})
        self.enable(["table", "strikethrough", "linkify"])
        assert self.linkify
        # Otherwise a file name such as notes.md is taken for a host.
        self.linkify.set({"fuzzy_link": False, "fuzzy_email": False})
        self.block.ruler.at("reference", limits.reference)
        self.block.ruler.at("table", limits.table, {"alt": ["paragraph", "reference"]})
        self.block.ruler.before(
            "reference", "footnote", footnotes.definition, {"alt": ["paragraph", "reference"]}
        )
        self.inline.ruler.before("link", "footnote_mark", footnotes.mark)
        self.core.ruler.push("adapt", _adapt)

    def validateLink(self, url: str) -> bool:
        """Every link is parsed, so that a refused one can say why."""
        return True

    def html(self, text: str, **env: object) -> SafeString:
        html = self.render(text, env)
        if len(html) > limits.MAX_HTML_CHARS:
            return format_html('<p>This has too much markup to format.</p><pre tabindex="0">{}</pre>', text)
        return mark_safe(_cleaner.clean(html))


_markdown = Markdown()


def render(text: str) -> SafeString:
    return _markdown.html(text)
