"""Readings that a question spells out, word for word. They stand where the scorer is unsure."""

from samepage_core.english.text import wordset

from .candidates import AVERAGING
from .linking import ROLES, naming, words_of
from .question import Question, Span
from .readings import Ran, Reading
from .statements import Statement

PLAIN_LINKS = ("exact", "part", "flag", "empty", "zero", "now", "period")
OPENINGS = ("which", "what", "whats", "who", "list", "show")
OPERATIONS = {
    "sum": wordset("total sum combined altogether"),
    "average": AVERAGING,
    "commonest": wordset("most common"),
}


def _is_named(ran: Ran, name: str) -> bool:
    linked = ran.linked
    return len(linked.headings[name] & linked.content) >= len(words_of(linked.table.columns[name].heading))


def _operation(ran: Ran) -> Span:
    """The words that ask for it. In "the total" of a column Total, there is none."""
    linked, query = ran.linked, ran.query
    wanted, words = OPERATIONS.get(query.operation, ()), linked.question.words
    found = frozenset(at for at, word in enumerate(words) if word in wanted)
    return found.difference(*linked.headings.values())


def _is_what_is_asked_for(ran: Ran) -> bool:
    """A count after "how many", and otherwise the rows themselves or a column that is named."""
    linked, query, words = ran.linked, ran.query, ran.linked.question.words
    says_more = bool(query.where or linked.is_all_that_is_asked)
    if words[:2] == ["how", "many"]:
        return query.operation == "count" and says_more
    if words[0] not in OPENINGS:
        return False
    if query.operation == "commonest":
        roles = map(ROLES.get, words_of(linked.table.columns[query.by].heading))
        is_named = _is_named(ran, query.by) or (words[:2] == ["who", "has"] and "owner" in roles)
        return bool(_operation(ran)) and not query.column and is_named
    if query.operation in OPERATIONS:
        return bool(_operation(ran)) and _is_named(ran, query.column)
    if query.operation != "show":
        return False
    if query.column == linked.table.key.name and not linked.table.is_record:
        return says_more
    is_free = all(test.column != query.column for test in query.where)
    return _is_named(ran, query.column) and len(ran.result.rows) == 1 and is_free


def _asks_what_it_is(question: Question, summary: Statement) -> bool:
    """As "what is this ticket about?" does."""
    is_open = question.words[0] in OPENINGS and question.words[-1] in ("about", "for")
    return is_open and set() < question.content <= naming(question, summary.about)


def is_spelt_out(reading: Reading, question: Question) -> bool:
    """Whether it has every word of the question, and adds nothing that the question does not say."""
    if not isinstance(reading, Ran):
        return reading.kind == "summary" and _asks_what_it_is(question, reading)
    if reading.query.pick or not _is_what_is_asked_for(reading):
        return False
    linked, query = reading.linked, reading.query
    links = [linked.links[test] for test in query.where]
    denials = sum(test.negated != (test.test == "empty") for test in query.where)
    if any(test.anchor for test in query.where) or denials != linked.question.denies:
        return False
    if not all(link.span and link.how in PLAIN_LINKS for link in links):
        return False
    names = [query.column, query.by, *(test.column for test in query.where)]
    spans = [*(linked.headings[name] for name in names if name), *(link.span for link in links)]
    return linked.content <= linked.title.union(_operation(reading), *spans)
