"""Answers about the user's other tabs."""

import re

from rag import answers
from samepage_core.english.messages import stems
from samepage_core.english.text import listing
from uistate.screen import Screen

from ..turns import Reply, Turn

_ELSEWHERE = re.compile(
    r"\b(?:in|on|from) (?:an?|my|the|any|some)? ?(?:an)?(?:other|different|second|separate) (?:browser )?\w+",
    re.IGNORECASE,
)
_SAME = re.compile(r"\b(?:this|it|same|these|twice|here)\b", re.IGNORECASE)


def _labels(screen: Screen) -> list[str]:
    return list(dict.fromkeys(widget.label for widget in screen.widgets if not widget.frame))


def _name(screen: Screen) -> str:
    return f"“{screen.title}”" if screen.title else listing(_labels(screen)[:3]) or "a page"


def _overlap(here: Screen, others: list[Screen]) -> str:
    if here.path and (count := sum(other.path == here.path for other in others)):
        return f"Yes, this page is also open in {'another tab' if count == 1 else f'{count} other tabs'}."
    types = {widget.widget_type for other in others for widget in other.widgets}
    if shared := [w.label for w in here.widgets if w.widget_type in types and not w.frame][:3]:
        return f"Yes, another tab also shows {listing(shared)}."
    return f"No, it is only open here. Elsewhere you have {listing([_name(other) for other in others])}."


def _named(others: list[Screen], text: str, topic: str) -> Reply | None:
    wanted = stems(topic)
    for other in others:
        if wanted <= stems(other.title):
            return Reply(f"Yes, another tab has {_name(other)} open.", "uiState")
        for widget in other.widgets:
            if wanted <= stems(f"{widget.label} {widget.widget_type} widget"):
                return Reply(f"Yes, another tab shows “{widget.summary[:200]}”.", "uiState")
        if (found := answers.answer(_ELSEWHERE.sub("", text), other)).source != "none":
            return Reply(f"In another tab: {found.text}", "uiState", values=found.values)
    return None


def elsewhere(turn: Turn, topic: str) -> Reply | None:
    if not (others := turn.others):
        return Reply("No, this is your only open tab.", "uiState")
    if topic and (reply := _named(others, turn.text, topic)):
        return reply
    if _SAME.search(turn.text):
        return Reply(_overlap(turn.screen, others), "uiState")
    if topic:
        return Reply("I can't see that in your other tabs.", "none")
    count = "one other tab" if len(others) == 1 else f"{len(others)} other tabs"
    return Reply(f"You have {count} open, with {listing([_name(other) for other in others])}.", "uiState")
