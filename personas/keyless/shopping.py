"""Telling a request for a tool from a question about the screen, and answering it from the catalogs."""

import re

from rag.answers import Answer
from samepage_core.english.messages import plain, request_in, stems
from searchgraph import runs
from uistate.wording import words

from ..lookup import catalog
from ..turns import Reply, Turn

_SEEKING = re.compile(
    r"(?:find|search(?: for)?|recommend|suggest|look(?:ing)? (?:for|up)"
    r"|i(?:['’]?m| am) looking for|i (?:need|want))(?: me)? ",
    re.IGNORECASE,
)
_CHOOSING = re.compile(
    r"\b(?:best|good|recommend\w*|suggest\w*|(?:is|are) there|any|can i use)\b", re.IGNORECASE
)
_PRODUCT = re.compile(r"\b(?:tools?|apps?|software|open.source|self.host\w*)\b", re.IGNORECASE)
_OUTRIGHT = re.compile(
    r"\b(?:alternatives? (?:to|for)|alternatives?$|replacement for|the [\w-]* ?catalog)", re.IGNORECASE
)
_POINTING = re.compile(r"\b(?:my|this|these|those|here|screen|shown|listed|page)\b", re.IGNORECASE)
# How near the best result must be: with several signs of a catalog query, and with one.
LIKELY, DOUBTFUL = 0.25, 0.4


def _on_screen(turn: Turn, found: Answer) -> bool:
    """Whether the screen's answer rests on a word of the message, and not just on one of like meaning."""
    shown = [f"{w.label} {w.state}" for w in turn.screen.widgets if w.instance in found.widgets]
    shared = stems(turn.text) & stems(words(" ".join(shown)))
    return found.source == "uiContext" or bool(shared)


def shop(turn: Turn, screen: Answer) -> Reply | None:
    text = plain(turn.text)
    seeking, product, outright = _SEEKING.match(text), _PRODUCT.search(text), _OUTRIGHT.search(text)
    wanting = seeking or _CHOOSING.search(text)
    if not (wanting or product or outright or request_in(turn.text)):
        return None
    if _POINTING.search(text) and not (seeking and (product or outright)):
        return None
    plainly = outright or (product and (seeking or not _on_screen(turn, screen)))
    if screen.source != "none" and not plainly:
        return None
    if not (found := catalog.search(turn.user_id, text[seeking.end() :] if seeking else text)):
        return None
    hints = [seeking, product, found.constrained, outright, outright and found.names_a_tool]
    signs = sum(map(bool, hints))
    if signs >= 3 or (signs and found.relevance > (LIKELY if signs == 2 else DOUBTFUL)):
        return Reply(runs.describe(found.state), "app", links=found.links)
    return None
