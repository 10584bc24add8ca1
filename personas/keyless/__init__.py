"""Replies that need no language model. The screen is asked first, and its answer stands unless the message
is plainly about something else and that has an answer."""

from collections.abc import Callable

from rag import answers

from ..turns import Reply, Turn
from . import actions, askers, intents, past, places, recall, shopping, smalltalk, tabs

# Longer than any request that these routes understand.
ROUTED_CHARS = 400

ROUTES: dict[str, Callable[[Turn, str], Reply | None]] = {
    "said": recall.said,
    "asked": recall.asked,
    "went wrong": past.went_wrong,
    "did": past.did,
    "tabs": tabs.elsewhere,
    "memories": recall.remembered,
    "abilities": smalltalk.introduce,
    "greeting": smalltalk.greet,
    "thanks": smalltalk.thank,
}


def _by_intent(turn: Turn, *, answered: bool) -> Reply | None:
    meant = intents.recognise(turn.text, cued_only=answered)
    if meant is None or (answered and not meant.sure):
        return None
    return ROUTES[meant.intent.name](turn, meant.topic)


def _routed(turn: Turn, found: answers.Answer) -> Reply | None:
    answered = found.source != "none"
    return (
        actions.propose(turn, answered=answered)
        or _by_intent(turn, answered=answered)
        or past.shown_before(turn)
        or places.seek(turn, answered=answered)
        or (None if answered else recall.from_memory(turn))
        or shopping.shop(turn, found)
    )


def reply(turn: Turn) -> Reply:
    if turn.given.steps:
        return askers.report(turn.given.steps[-1])
    found = answers.answer(turn.text, turn.screen)
    routed = _routed(turn, found) if len(turn.text) <= ROUTED_CHARS else None
    return routed or Reply(found.text, found.source, list(found.widgets))
