"""Readings that a question spells out, word for word. They stand where the scorer is unsure."""

from itertools import pairwise

from samepage_core.english.text import wordset

from .candidates import AVERAGING, GROUPING
from .linking import is_owner, naming, words_of
from .question import DOWNWARDS, UPWARDS, Question, Span
from .readings import Ran, Reading
from .statements import Statement

PLAIN_LINKS = ("exact", "part", "flag", "empty", "zero", "now", "period")
OPENINGS = ("which", "what", "whats", "who", "list", "show")
OPERATIONS = {
    "sum": wordset("total sum combined altogether add up"),
    "average": AVERAGING,
    "group": GROUPING,
    "commonest": wordset("most common"),
    "highest": {word for word in UPWARDS if word.endswith(("st", "um"))},
    "lowest": {word for word in DOWNWARDS if word.endswith(("st", "um"))},
}
COMPOUNDS = {("email", "address"), ("phone", "number")}
# "The biggest order" is by its one amount.
SIZES = wordset("biggest largest smallest")
# As in "the total value".
QUANTITIES = wordset("value amount worth")


def _is_named(ran: Ran, name: str) -> bool:
    linked = ran.linked
    return len(linked.headings[name] & linked.content) >= len(words_of(linked.table.columns[name].heading))


def _is_the_only_amount(ran: Ran, name: str) -> bool:
    return [column.name for column in ran.linked.table.columns.values() if column.kind == "number"] == [name]


def _operation(ran: Ran) -> Span:
    """The words that ask for it. Of several rows, "the total" both names a column Total and adds it up."""
    query, words = ran.query, ran.linked.question.words
    wanted = OPERATIONS.get(query.pick.end if query.pick else query.operation, ())
    found = frozenset(at for at, word in enumerate(words) if word in wanted)
    return found | {at for at, word in enumerate(words) if found and query.column and word in QUANTITIES}


def _asks_for_rows(question: Question) -> bool:
    """The rows say more than a yes to "are there any…?" would."""
    return question.words[0] in OPENINGS or (question.opens_with_a_verb and "any" in question.words[:3])


def _is_the_pick_asked_for(ran: Ran) -> bool:
    """The row in "which order has the highest total?", and the cell in "what is the highest total?"."""
    linked, query, pick = ran.linked, ran.query, ran.query.pick
    if not (pick and pick.place == linked.question.place and _operation(ran)):
        return False
    is_implied = _is_the_only_amount(ran, pick.column) and linked.question.has(SIZES)
    if not (is_implied or _is_named(ran, pick.column)):
        return False
    wants_the_row = linked.question.words[0] in ("which", "who") or not _is_named(ran, pick.column)
    return query.column == (linked.table.key.name if wants_the_row else pick.column)


def _is_what_is_asked_for(ran: Ran) -> bool:
    """A count after "how many", and otherwise the rows themselves or a column that is named."""
    linked, query, words = ran.linked, ran.query, ran.linked.question.words
    says_more = bool(query.where or linked.is_all_that_is_asked)
    if words[:2] == ["how", "many"]:
        return query.operation == "count" and says_more
    if query.operation == "group":
        return not query.column and _is_named(ran, query.by)
    is_of_rows = query.operation == "show" and query.column == linked.table.key.name
    if is_of_rows and not (query.pick or linked.table.is_record):
        return says_more and _asks_for_rows(linked.question)
    if words[0] not in OPENINGS:
        return False
    if query.pick:
        return _is_the_pick_asked_for(ran)
    if query.operation == "commonest":
        is_person = words[:2] == ["who", "has"] and is_owner(linked.table.columns[query.by])
        return bool(_operation(ran)) and not query.column and (is_person or _is_named(ran, query.by))
    if query.operation in OPERATIONS:
        return bool(_operation(ran)) and (
            _is_named(ran, query.column) or _is_the_only_amount(ran, query.column)
        )
    # "Which fields are empty?" asks for rows, and not for their flags.
    if query.operation != "show" or (
        words[0] == "which" and linked.table.columns[query.column].kind == "flag"
    ):
        return False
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
    if not _is_what_is_asked_for(reading):
        return False
    linked, query = reading.linked, reading.query
    links = [linked.links[test] for test in query.where]
    denials = sum(test.negated != (test.test == "empty") for test in query.where)
    if any(test.anchor for test in query.where) or denials != question.denies:
        return False
    if not all(link.span and link.how in PLAIN_LINKS for link in links):
        return False
    names = [query.column, query.by, query.pick and query.pick.column, *(test.column for test in query.where)]
    spans = [*(linked.headings[name] for name in names if name), *(link.span for link in links)]
    cues = {at for at, term in enumerate(question.terms) if term in linked.table.cues}
    cues = cues.difference(*linked.headings.values())
    # The "second" of a rank, an opening "show", and the "address" of an email.
    own = {at for at, term in enumerate(question.terms) if query.pick and term == str(query.pick.place)}
    own |= {0} if question.words[0] in OPENINGS else set()
    own |= {at for at, pair in enumerate(pairwise(question.words), 1) if pair in COMPOUNDS}
    return linked.content <= linked.title.union(own, _operation(reading), cues, *spans)
