"""Replies that need no language model. The screen and every other route compete in one scorer."""

from collections.abc import Callable
from dataclasses import asdict

from pydantic import TypeAdapter

from rag import answers
from rag.answers import Answer, Statement
from rag.tables.clock import Clock
from rag.tables.queries import Query
from uistate.page import page_on

from ..helping.clauses import Reader
from ..turns import Reply, Turn
from . import actions, askers, pages, past, recall, seeking, smalltalk, tabs

# Longer than any request for an action.
REQUEST_CHARS = 400

# Each is given the words of the message that say what it is about.
ROUTES: dict[str, Callable[[Turn, str], Reply | None]] = {
    "said": recall.said,
    "asked": recall.asked,
    "memories": recall.remembered,
    "went wrong": past.went_wrong,
    "did": past.did,
    "before": past.shown_before,
    "tabs": tabs.elsewhere,
    "find": seeking.places,
    "catalog": seeking.tools,
    "abilities": smalltalk.introduce,
    "greeting": smalltalk.greet,
    "thanks": smalltalk.thank,
}

_query: TypeAdapter[Query | None] = TypeAdapter(Query | None)


def _stated(found: Answer) -> Reply:
    work = {part: asdict(found)[part] for part in ("rows", "table", "bars", "query", "readings")}
    shown = {part: value for part, value in work.items() if value}
    return Reply(found.text, found.source, found.widgets, values=found.values, work=shown)


def _last_query(turn: Turn) -> Query | None:
    last = turn.last_answer
    return _query.validate_python(last.work.get("query")) if last else None


def reply(turn: Turn) -> Reply:
    if turn.given.steps:
        return askers.report(turn.given.steps[-1])
    if turn.given.reading:
        return _stated(answers.answer_query(turn.given.reading, turn.screen))
    proposal = actions.propose(turn) if len(turn.text) <= REQUEST_CHARS else None
    page = page_on(turn.screen)
    reader = page and Reader(page, Clock.of(turn.screen), turn.question.author)
    helped = reader and pages.help_with(turn.text, reader, turn.screen)
    # A page's tables could offer an answer to any request, so they are not asked about a plain one.
    if proposal and proposal.plainly_asked and page:
        return proposal.reply
    if helped and helped.is_sure:
        return helped.reply
    memory = recall.memory_about(turn, turn.text)
    rivals = [Statement("memory", memory.text)] if memory else []
    if proposal and proposal.plainly_asked:
        rivals.append(Statement("action", proposal.words))
    found = answers.answer(turn.text, turn.screen, previous=_last_query(turn), rivals=rivals)
    route = found.route.kind if found.route else ""
    # A request whose every word an action accounts for is not left unanswered.
    if proposal and found.source == "none":
        return proposal.reply
    if memory and route == "memory":
        return recall.quote(memory)
    routed = ROUTES[route](turn, found.topic) if route in ROUTES else None
    stated = routed or _stated(found)
    return helped.reply if helped and stated.source == "none" else stated
