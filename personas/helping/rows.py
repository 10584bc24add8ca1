"""The link of the row, or of the page, that some words name."""

import re
from dataclasses import dataclass
from functools import cached_property

from django.utils.http import url_has_allowed_host_and_scheme

from rag.querysets.reach import within_reach
from samepage_core.english.messages import request_in
from samepage_core.english.text import split, stem
from uistate.page import Grid, Page
from uistate.screen import Screen
from widgets.pages.filling.fields import subject_of, with_digits
from widgets.pages.filling.names import best, closeness, quoted, reworded, terms

from ..turns import Reply
from . import controls
from .offered import Help

LISTED = 5
NAMING_CELLS = 2
LONGEST_NAME = 80
FILLER = terms(
    "row link page entry record item detail number no id called named titled up screen section regarding"
)
_OPENING = re.compile(
    r"(?:(?P<plainly>open(?: up)?|(?:go|jump|navigate|take me|bring me|head)(?: over| back)? to"
    r"|(?:pull|bring) up"
    r"|(?:(?:give|get|send|show) me )?(?:an? |the )?(?:link|url)(?: me)? (?:to|for|of))"
    r"|show(?: me)?|view|find|edit|see)"
    r" (?P<what>.+)",
    re.IGNORECASE,
)
_FILTERING = re.compile(r"filter (?:(?:it|this|the \w+) )?(?:by|to|on|for) (.+)", re.IGNORECASE)
_WHICH_LINK = re.compile(
    r"^(?:(?:what|where)(?: is|['’]?s)|(?:can|could|may) i(?: have| get)?) (?=(?:the|an?) (?:link|url) )",
    re.I,
)


def is_safe(url: str) -> bool:
    """The browser's word is not taken for it."""
    if re.search(r"[\x00-\x20\\]", url):
        return False
    if url.startswith("/"):
        return url_has_allowed_host_and_scheme(url, allowed_hosts=None)
    return bool(re.match(r"https?://[^/@]+(?:/|$)", url))


def link(title: str, url: str) -> dict[str, str]:
    return {"type": "page", "title": title, "url": url}


@dataclass(frozen=True)
class Row:
    grid: Grid
    place: int

    @cached_property
    def texts(self) -> list[str]:
        return [cell for cell in self.grid.rows[self.place] if isinstance(cell, str) and cell]

    @property
    def url(self) -> str:
        urls = self.grid.links[self.place : self.place + 1]
        return urls[0] if urls and is_safe(urls[0]) else ""

    @property
    def name(self) -> str:
        """A bare number says little, so the next cell goes with it."""
        first = self.texts[:1] if self.texts and re.search(r"[^\W\d]", self.texts[0]) else self.texts[:2]
        return " ".join(first)[:LONGEST_NAME]

    def rank(self, words: frozenset[str], about: frozenset[str]) -> int:
        """`about` are words for any row, such as "ticket". Every other word must be in this one."""
        cells = [terms(text) for text in self.texts]
        held = frozenset[str]().union(*cells)
        wanted = words - about - terms(" ".join([*self.grid.headings, self.grid.title]))
        naming = frozenset[str]().union(*cells[:NAMING_CELLS])
        if words - FILLER in cells[:NAMING_CELLS] or (wanted and wanted in cells[:NAMING_CELLS]):
            return 5
        # A bare number that is in a date or a total does not name the row.
        if not wanted or (all(map(str.isdecimal, wanted)) and not wanted <= frozenset().union(*cells[:1])):
            return 0
        if wanted <= held:
            return 4 if wanted <= naming else 3
        return 1 if reworded(wanted, naming, ()) <= naming else 0


def _rows(page: Page) -> list[Row]:
    return [Row(grid, place) for grid in page.tables for place in range(len(grid.rows))]


def _has_links(page: Page) -> bool:
    return any(any(grid.links) for grid in page.tables)


def _by_place(page: Page, said: str, about: frozenset[str]) -> list[Row]:
    """“The first ticket”, “the last one” and “row 3”, where only one table has links."""
    grids = [grid for grid in page.tables if any(grid.links)]
    text = re.sub(r"\btop\b", "first", said.lower())
    words = terms(with_digits(text)) - about - terms("list table")
    is_placed = with_digits(text) != text or re.search(r"\brow \d", text)
    if len(grids) != 1 or len(words) != 1:
        return []
    [word], [grid] = words, grids
    if word in ("last", "bottom"):
        return [Row(grid, len(grid.rows) - 1)] if grid.rows else []
    is_there = is_placed and word.isdecimal() and len(word) < 5 and 0 < int(word) <= len(grid.rows)
    return [Row(grid, int(word) - 1)] if is_there else []


def _words_for_any_row(page: Page) -> frozenset[str]:
    return frozenset(word for word in subject_of(page) | FILLER if not word.isdecimal())


def rows_named(page: Page, said: str) -> list[Row]:
    about, words = _words_for_any_row(page), terms(said)
    found = _by_place(page, said, about) or best(_rows(page), lambda row: row.rank(words, about))
    # A dashboard may list one record in two tables.
    return list({row.url or id(row): row for row in found}.values())


def _of_rows(rows: list[Row]) -> Reply:
    links = [link(row.name, row.url) for row in rows[:LISTED] if row.url]
    if len(rows) > 1:
        more = f" These are the first {LISTED}." if len(rows) > LISTED and links else ""
        return Reply(f"{len(rows)} rows on this page fit that.{more} Which do you mean?", "none", links=links)
    if not links:
        return Reply(f"The row “{rows[0].name}” has no link.", "none")
    return Reply(f"Here is the link to “{rows[0].name}”, from this page.", "uiState", links=links)


def _of_controls(page: Page, said: str, least: int) -> Reply | None:
    words = terms(said)

    def rank(name: str) -> int:
        return max(
            closeness(each, terms(name), controls.SYNONYMS)
            for each in (words, words - FILLER - terms("list tab"))
        )

    linked = [control for control in page.controls if is_safe(control.url) and rank(control.name) >= least]
    found = {control.url: control.name for control in best(linked, lambda control: rank(control.name))}
    links = [link(name, url) for url, name in found.items()][:LISTED]
    if len(links) > 1:
        return Reply(f"Several links fit that: {quoted(found.values(), 'and')}.", "none", links=links)
    return Reply(f"Here is the link “{links[0]['title']}”.", "uiState", links=links) if links else None


def link_to(page: Page, said: str) -> Reply | None:
    """A link of exactly that name comes before a row that merely holds the words."""
    rows = rows_named(page, said)
    if len(rows) != 1 and (exact := _of_controls(page, said, least=4)):
        return exact
    return _of_rows(rows) if rows else _of_controls(page, said, least=2)


def link_beyond(screen: Screen, page: Page, said: str) -> Reply | None:
    """Of a row on another page of the list."""
    about = _words_for_any_row(page)
    if not (name := " ".join(word for word in split(said) if terms(word) - about)):
        return None
    found = within_reach(screen, lambda reach: reach.links(page, name))
    exact = [row for row in found if terms(row[0]) == terms(name)]
    links = [link(title[:LONGEST_NAME], url) for title, url in exact or found if is_safe(url)][:LISTED]
    if len(links) > 1:
        return Reply(
            "Several rows on other pages of this list fit that. Which do you mean?", "none", links=links
        )
    return Reply(f"Here is the link to “{links[0]['title']}”.", "uiState", links=links) if links else None


def _filter_link(page: Page, said: str) -> Help | None:
    """“Filter by status open”, where a link called “Open” changes this page's query."""
    here = f"{page.address.partition('?')[0]}?"
    words = terms(said) - terms(" ".join(heading for grid in page.tables for heading in grid.headings))
    urls = {c.url: c.name for c in page.controls if c.url.startswith(here) and terms(c.name) == words}
    if not words or len(urls) != 1 or not all(map(is_safe, urls)):
        return None
    [(url, name)] = urls.items()
    return Help(Reply(f"Here is the list's link “{name}”.", "uiState", links=[link(name, url)]))


def _names_several(said: str) -> bool:
    """“Open tickets” and “open orders from York” are questions."""
    return any(word.endswith("s") and stem(word) != word for word in split(said)[:2])


def help_with(text: str, page: Page, screen: Screen) -> Help | None:
    request = request_in(_WHICH_LINK.sub("get me ", text).rstrip("?") if _WHICH_LINK.match(text) else text)
    if filtering := _FILTERING.fullmatch(request):
        return _filter_link(page, filtering[1])
    if not (found := _OPENING.fullmatch(request)):
        return None
    said, reply = found["what"], link_to(page, found["what"])
    is_single = bool(reply and reply.source != "none")
    if not found["plainly"]:
        # "Show me Harbour Bakery's total" asks for a cell.
        headings = terms(" ".join(heading for grid in page.tables for heading in grid.headings))
        asks_more = (terms(said) & headings) - subject_of(page) or stem(split(said or "-")[-1]) != split(
            said or "-"
        )[-1]
        return Help(reply, is_sure=not asks_more) if reply and is_single else None
    has_article = bool(re.match(r"(?:the|this|that|my|an?)\b", said, re.IGNORECASE))
    is_sure = found["plainly"].lower() != "open" or has_article or not _names_several(said)
    # "Open tickets for Ana" may also be a question, and "open SO-7" is not.
    names_one = is_sure and (
        has_article or found["plainly"].lower() != "open" or bool(re.search(r"\d", said))
    )
    if not reply and is_sure:
        reply = link_beyond(screen, page, said)
    if reply:
        is_exact = is_single and terms(said) <= terms(reply.links[0]["title"])
        return Help(reply, is_sure or is_exact)
    return Help(
        Reply(f"I see no row or link for “{said[:80]}” on this page.", "none"), names_one and _has_links(page)
    )
