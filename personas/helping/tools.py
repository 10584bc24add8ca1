"""A model's tools for a listed page. Filling is a proposal, like any other action."""

from collections.abc import Callable
from dataclasses import dataclass

from rag.prompt.text import quote
from samepage_core.schemas import Text
from uistate.page import Page, page_on
from uistate.screen import Screen

from ..turns import Reply, Turn
from . import controls, rows

NAME_CHARS = 300


@dataclass(frozen=True)
class PageTools:
    screen: Screen
    page: Page
    reply: Reply

    def link_to_row(self, name: Text) -> str:
        """Give the user the link of a table's row, or another link of the page, by its words."""
        said = name[:NAME_CHARS]
        if not (found := rows.link_to(self.page, said) or rows.link_beyond(self.screen, self.page, said)):
            return "No row or link on the page has those words."
        self.reply.links += [link for link in found.links if link not in self.reply.links]
        titles = ", ".join(quote(link["title"]) for link in found.links) or "none"
        return f"{quote(found.text)} Links shown under your reply: {titles}."

    def point_at(self, name: Text) -> str:
        """Scroll to a button, link or field on the page and outline it, by its label. It presses nothing."""
        if not (found := controls.point_at(self.page, name[:NAME_CHARS])):
            return "No button, link or field on the page has that label."
        self.reply.work |= found.work
        return quote(found.text)


def of(turn: Turn, reply: Reply) -> list[Callable[..., str]]:
    if not (page := page_on(turn.screen)):
        return []
    tools = PageTools(turn.screen, page, reply)
    return [tools.link_to_row, tools.point_at]
