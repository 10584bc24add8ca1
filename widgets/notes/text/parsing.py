"""The links in a note's text. The parser that shows them also finds them, so the two cannot disagree."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from posixpath import splitext
from typing import NamedTuple
from urllib.parse import quote, unquote
from uuid import uuid4

from markdown_it.helpers import parseLinkDestination
from markdown_it.rules_inline import StateInline
from markdown_it.token import Token
from markdown_it.utils import EnvType

from widgets.markdown import SCHEME, Markdown

from . import syntax
from .syntax import WIKI_LINK, Span

# A "#" that ends a word, as in "C# basics", belongs to the title. In a table, the bar is escaped.
PARTS = re.compile(r"(?P<target>.*?)(?:#(?P<heading>[^\s|#\\].*?))?(?:\\?\|(?P<label>.*))?")
# Where a link's target could start. Only the parser can tell whether one does.
# Of several "]:" in one word only the last is tried, since each try reads to the word's end.
OPENING = re.compile(r"\[\[(?!\[)|\](?:\(|:(?!\S*?\]:))[ \t]*(?:\n[ \t>]*)?")
MAX_DESTINATION = 6000
# What would end a destination, or change its meaning. Other letters stay readable.
UNSAFE_IN_DESTINATION = re.compile(r"""[\s%()<>#?&:"'\\]""")


@dataclass(frozen=True)
class LocalLink:
    """[[folder/Title#Heading|label]], or a Markdown link to a path."""

    target: str
    heading: str = ""
    label: str = ""
    is_wiki: bool = True

    @classmethod
    def from_wiki(cls, inside: str) -> "LocalLink":
        parts = PARTS.fullmatch(inside)
        assert parts
        target, heading, label = (text.strip() for text in parts.groups(""))
        return cls(target, heading, label)

    @classmethod
    def from_address(cls, address: str) -> "LocalLink | None":
        path, _, heading = address.partition("#")
        on_site = path.startswith("/") and splitext(path)[1].lower() not in syntax.NOTE_SUFFIXES
        if SCHEME.match(path) or path.startswith("//") or on_site:
            return None
        return cls(unquote(path).replace("\0", ""), unquote(heading), is_wiki=False)

    @property
    def names_a_file(self) -> bool:
        """In a wiki link, an unknown ending is part of a title, as in "Node.js"."""
        suffix = splitext(self.target)[1].lower()
        if self.is_wiki:
            return suffix in syntax.FILE_SUFFIXES
        return self.target.endswith("/") or suffix not in ("", *syntax.NOTE_SUFFIXES)


class NewTarget(NamedTuple):
    wiki: str
    path: str


def _wiki_link(state: StateInline, silent: bool) -> bool:
    found = WIKI_LINK.match(state.src, state.pos, state.posMax)
    if not found or state.linkLevel:
        return False
    if not silent:
        link = LocalLink.from_wiki(found["inside"])
        opening = state.push("link_open", "a", 1)
        opening.attrs["href"], opening.meta["link"] = "", link
        label = link.label or " › ".join(filter(None, [link.target, link.heading])) or found[0]
        state.push("text", "", 0).content = label
        state.push("link_close", "a", -1)
    state.pos = found.end()
    return True


def note_markdown() -> Markdown:
    markdown = Markdown()
    markdown.inline.ruler.before("link", "wiki_link", _wiki_link)
    return markdown


def link_of(token: Token) -> LocalLink | None:
    if "link" in token.meta:
        return token.meta["link"]
    address = token.attrs.get("href", token.attrs.get("src"))
    return None if address is None else LocalLink.from_address(str(address))


_markdown = note_markdown()


def _links(text: str) -> Iterator[LocalLink]:
    # This runs at every save, so only the passages that could hold a link are parsed in full.
    if not OPENING.search(text):
        return
    blocks: list[Token] = []
    env: EnvType = {}
    _markdown.block.parse(text, _markdown, env, blocks)
    for passage in (block.content for block in blocks if block.type == "inline"):
        if "](" in passage or WIKI_LINK.search(passage) or ("references" in env and "[" in passage):
            yield from filter(None, map(link_of, _markdown.inline.parse(passage, _markdown, env, [])))


def _possible_links(text: str) -> Iterator[tuple[LocalLink, int, int]]:
    """All that is written like a link, in code too, with where its target starts and ends."""
    for opening in OPENING.finditer(text):
        if opening[0] == "[[":
            if found := WIKI_LINK.match(text, opening.start()):
                link = LocalLink.from_wiki(found["inside"])
                start = text.index(link.target, found.start("inside"))
                yield link, start, start + len(link.target)
            continue
        destination = parseLinkDestination(
            text, opening.end(), min(len(text), opening.end() + MAX_DESTINATION)
        )
        if destination.ok and (addressed := LocalLink.from_address(destination.str)):
            start, end = opening.end(), destination.pos
            if text[start] == "<":
                start, end = start + 1, end - 1
            yield addressed, start, start + len(text[start:end].partition("#")[0])


def _texts(body: str) -> list[str]:
    text = syntax.split(body)[1]
    return [text, *(scalar.text for scalar in syntax.scalars(body.removesuffix(text)))]


def targets(body: str) -> set[str]:
    return {link.target for text in _texts(body) for link in _links(text)} - {""}


def possible_targets(body: str) -> set[str]:
    """The `targets` and perhaps more, without the parser, which takes seconds for a megabyte."""
    return {link.target for text in _texts(body) for link, _, _ in _possible_links(text)} - {""}


def _candidates(text: str, changes: dict[str, NewTarget]) -> Iterator[Span]:
    reached = 0
    for link, start, end in _possible_links(text):
        if (new := changes.get(link.target)) and start >= reached:
            reached = end
            path = UNSAFE_IN_DESTINATION.sub(lambda unsafe: quote(unsafe[0]), new.path)
            yield Span(start, end, new.wiki if link.is_wiki else path)


def _replace(body: str, replacements: Iterable[Span]) -> str:
    pieces, position = [], 0
    for start, end, text in replacements:
        pieces += [body[position:start], text]
        position = end
    return "".join(pieces) + body[position:]


def _retarget_markdown(text: str, changes: dict[str, NewTarget]) -> str:
    """The parser gives no positions. So each candidate gets a mark, and is real if a link then has it."""
    mark = uuid4().hex
    marks = {f"{mark}{number}": found for number, found in enumerate(_candidates(text, changes))}
    marked = _replace(text, [found._replace(text=name) for name, found in marks.items()])
    linked = {link.target for link in _links(marked)}
    return _replace(text, [found for name, found in marks.items() if name in linked])


def _retarget_front_matter(front_matter: str, changes: dict[str, NewTarget]) -> str:
    """In place, unless YAML would then read it wrongly: then the values that change are put in quotes."""
    scalars = syntax.scalars(front_matter)
    wanted = [_retarget_markdown(scalar.text, changes) for scalar in scalars]
    in_place = _replace(front_matter, _candidates(front_matter, changes))
    if [scalar.text for scalar in syntax.scalars(in_place)] == wanted:
        return in_place
    requoted = [
        scalar._replace(text=syntax.quoted(text))
        for scalar, text in zip(scalars, wanted, strict=True)
        if text != scalar.text
    ]
    return _replace(front_matter, requoted)


def retarget(body: str, changes: dict[str, NewTarget]) -> str:
    """Change where links point, and nothing else."""
    text = syntax.split(body)[1]
    return _retarget_front_matter(body.removesuffix(text), changes) + _retarget_markdown(text, changes)
