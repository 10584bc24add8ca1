"""What a host's page asks of a reading besides its probability. The scorer was not trained on such pages."""

import re

from samepage_core.english.text import wordset

from ..tables.queries import Query, run
from .linking import MAX_STATES
from .question import DOWNWARDS, UPWARDS
from .readings import Ran, Reading

# Each is a state of its own. By its vector, "closed" is as near to Open as "unresolved" is.
STATES = wordset("""
    open closed resolved pending active inactive enabled disabled draft live published archived approved
    rejected paid unpaid shipped delivered cancelled canceled low normal medium high overdue late
""")
_RANKING = re.compile(
    r"\w+est|first|last|worst|max|min|top|bottom|next|peak|recent\w*|newer|older|second|third|\d+(?:st|nd|rd|th)"
)


def is_of_a_page(reading: Reading) -> bool:
    return isinstance(reading, Ran) and bool(reading.linked.table.place)


def _ranks_unasked(ran: Ran) -> bool:
    question = ran.linked.question
    is_asked = question.has(UPWARDS | DOWNWARDS) or any(map(_RANKING.fullmatch, question.words))
    return bool(ran.query.pick) and not is_asked and question.words[0] != "and"


def _counted_column(ran: Ran) -> str:
    """On a list of orders, "how many customers are there?" does not count the orders that have one."""
    linked, query = ran.linked, ran.query
    if query.operation != "count" or linked.title or any(test.test != "empty" for test in query.where):
        return ""
    texts = [column.name for column in linked.table.columns.values() if column.kind == "text"]
    named = [name for name in texts if linked.headings[name] == linked.content == {2}]
    return named[0] if named and named[0] != linked.table.key.name and not linked.question.denies else ""


def _instead(ran: Ran, query: Query) -> Ran | None:
    result = run(ran.linked.table, query)
    return Ran(ran.linked, query, result) if result else None


def grounded(reading: Reading) -> Reading | None:
    """None if it rests on no word of the question. A count of a guessed state becomes one of every state."""
    if not isinstance(reading, Ran) or not is_of_a_page(reading):
        return reading
    linked, query, question = reading.linked, reading.query, reading.linked.question
    if _ranks_unasked(reading):
        return None
    if counted := _counted_column(reading):
        return _instead(reading, Query(query.table, "distinct", by=counted))
    guess = next((test for test in query.where if linked.links[test].how == "guess"), None)
    if guess is None:
        return reading
    if query.operation == "count":
        others = tuple(test for test in query.where if test != guess)
        is_few = len(linked.table.columns[guess.column].texts) <= MAX_STATES
        return _instead(reading, Query(query.table, "group", "", others, by=guess.column)) if is_few else None
    names_another = any(question.words[at] in STATES for at in question.content - question.on_screen)
    return None if names_another else reading
