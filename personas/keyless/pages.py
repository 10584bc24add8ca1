"""Requests for help on a listed page."""

from uistate.screen import Screen

from ..helping import controls, fills, rows
from ..helping.clauses import Reader
from ..helping.offered import Help

# A request to fill may hold a paragraph. One to open or point at something is short.
NAME_CHARS = 300


def help_with(message: str, reader: Reader, screen: Screen) -> Help | None:
    offered = [fills.help_with(message, reader)]
    if len(message) <= NAME_CHARS:
        offered += [controls.help_with(message, reader.page), rows.help_with(message, reader.page, screen)]
    return max(filter(None, offered), key=lambda h: (h.is_sure, h.reply.source != "none"), default=None)
