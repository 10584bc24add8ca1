"""What a host's page asks of a reading besides its probability. The scorer was not trained on such pages."""

import re

from samepage_core.english.text import wordset

from ..tables.queries import Filter, Query, columns_in, run
from ..tables.terms import terms
from .candidates import ADDING, AVERAGING, BESIDE, DENYING
from .linking import MAX_STATES, is_owner, words_of
from .question import DOWNWARDS, NEGATIONS, UPWARDS
from .readings import Ran, Reading

# Each is a state of its own. By its vector, "closed" is as near to Open as "unresolved" is.
STATES = wordset("""
    open closed resolved pending active inactive enabled disabled draft live published archived approved
    rejected paid unpaid shipped delivered cancelled canceled low normal medium high overdue late
""")
_RANKING = re.compile(
    r"\w+est|first|last|worst|max|min|top|bottom|next|peak|recent\w*|newer|older|second|third|\d+(?:st|nd|rd|th)"
)
# Words that narrow nothing, in a question that wants a figure.
_IDLE = ADDING | AVERAGING | BESIDE | DENYING
_IDLE |= wordset("""
    up out come comes exist exists show shown showing displayed see give find found page table screen system
    site database row rows record records entry entries item items result results belong belongs between
    within past until through per day days equal exactly moment present
""")
_BEGINNING = wordset("placed made logged filed raised received")
_BEGUN = re.compile(r"creat|added|opened|^date$")
_WORTH = wordset("value worth revenue sales money spent spend owe owed owes owing outstanding cost")
_MONEY = re.compile(r"\b(?:total|amount|price|cost|value|balance|revenue|fee|salary)\b")
_OPPOSITES = {"required": "optional", "active": "disabled", "enabled": "disabled", "public": "private"}
_OWN = re.compile(r"\b(?:(?:to|by|for) me|my|mine|(?:do|am|have) i|i (?:have|own))\b")
SYNONYM = 0.55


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


def _opposites_of(heading: str) -> list[str]:
    own = words_of(heading)
    prefixed = [prefix + word for word in own for prefix in ("un", "in", "dis", "non")]
    return prefixed + [_OPPOSITES[word] for word in own if word in _OPPOSITES]


def _is_a_flag_unasked(ran: Ran, test: Filter) -> bool:
    """A list with no column Active must not answer for "inactive" by the flag that it does have."""
    if test.test != "flag" or ran.linked.links[test].how == "inherited":
        return False
    question = ran.linked.question
    if question.has(_opposites_of(ran.linked.table.columns[test.column].heading)):
        return test.negated == question.has(NEGATIONS)
    return not ran.linked.links[test].span or (
        test.negated and not (question.denies or question.has({"false"}))
    )


def _shows_another_flag(ran: Ran) -> bool:
    linked, name, question = ran.linked, ran.query.column, ran.linked.question
    if not name or linked.table.columns[name].kind != "flag" or linked.headings[name]:
        return False
    return question.has(STATES) and not question.has(_opposites_of(linked.table.columns[name].heading))


def _idle_in(ran: Ran) -> frozenset[str]:
    query, columns = ran.query, ran.linked.table.columns
    idle = _IDLE
    if query.column and _MONEY.search(columns[query.column].heading):
        idle |= _WORTH
    if any(test.bounds or test.anchor for test in query.where):
        idle |= UPWARDS | DOWNWARDS
    # What was "placed in May" is not what is due then.
    dates = [
        columns[test.column] for test in query.where if test.column and columns[test.column].kind == "date"
    ]
    return idle | _BEGINNING if all(_BEGUN.search(column.heading) for column in dates) else idle


def _misreads_a_number(ran: Ran) -> bool:
    """The 5 of "the 5 biggest" is no day of a month, and cannot be passed over either."""
    linked, query, question = ran.linked, ran.query, ran.linked.question
    numbers = {at for at in question.content if question.terms[at].isdigit()}
    for test in query.where:
        span = linked.links[test].span
        if test.texts and set() < span <= numbers and linked.table.columns[test.column].kind == "date":
            return True
    unused = numbers.difference(linked.title, *(linked.links[test].span for test in query.where))
    return any(question.terms[at] != str(query.pick.place) for at in unused) if query.pick else False


def _passes_over_the_asker(ran: Ran) -> bool:
    """Which of a column's names is the user's is not known."""
    table, text = ran.linked.table, " ".join(ran.linked.question.words)
    if table.is_record or not _OWN.search(text) or "you" in terms(table.title):
        return False
    owners = {column.name for column in table.columns.values() if is_owner(column)}
    return bool(owners) and not any(
        ran.linked.links[test].how in ("exact", "part") for test in ran.query.where
    )


def _drops_a_filter(ran: Ran) -> bool:
    """One that the question plainly has, as "unpaid orders by status" does."""
    linked, query = ran.linked, ran.query
    if linked.table.is_record or query.operation == "absent":
        return False
    tests = [*query.where, *filter(None, [query.other])]
    used = linked.title.union(
        *(linked.links[test].span for test in tests), *(linked.headings[name] for name in columns_in(query))
    )
    # The cell itself answers "is SO-7 overdue?".
    stated = query.column if len(ran.result.rows) == 1 and not query.pick else None
    links = [link for test, link in linked.links.items() if test.column != stated]
    plain = [link.span for link in links if link.how in ("exact", "flag", "now")]
    return any(span & linked.content and not span & used for span in plain)


def _drops_a_condition(ran: Ran) -> bool:
    """No reader can check a figure, so each word of its question must be accounted for."""
    linked, query, question = ran.linked, ran.query, ran.linked.question
    if query.operation not in ("count", "sum", "average"):
        return False
    left = linked.content.difference(linked.title, *(linked.links[test].span for test in query.where))
    for name in columns_in(query) | {linked.table.key.name}:
        near = question.similarity(words_of(linked.table.columns[name].heading))
        left = frozenset(at for at in left - linked.headings[name] if near[at] < SYNONYM)
    idle = _idle_in(ran)
    # A filter that no word names outright stands for one of them.
    unnamed = sum(linked.links[t].how != "inherited" and not linked.links[t].span for t in query.where)
    return sum(question.words[at] not in idle for at in left) > unnamed


_FAULTS = (
    _ranks_unasked,
    _misreads_a_number,
    _passes_over_the_asker,
    _drops_a_filter,
    _drops_a_condition,
    _shows_another_flag,
)


def _instead(ran: Ran, query: Query) -> Ran | None:
    result = run(ran.linked.table, query)
    return Ran(ran.linked, query, result) if result else None


def grounded(reading: Reading) -> Reading | None:
    """None if it rests on no word of the question. A count of a guessed state becomes one of every state."""
    if not isinstance(reading, Ran) or not is_of_a_page(reading):
        return reading
    linked, query, question = reading.linked, reading.query, reading.linked.question
    if counted := _counted_column(reading):
        return _instead(reading, Query(query.table, "distinct", by=counted))
    if any(fault(reading) for fault in _FAULTS) or any(_is_a_flag_unasked(reading, t) for t in query.where):
        return None
    guess = next((test for test in query.where if linked.links[test].how == "guess"), None)
    if guess is None:
        return reading
    if query.operation == "count":
        others = tuple(test for test in query.where if test != guess)
        is_few = len(linked.table.columns[guess.column].texts) <= MAX_STATES
        return _instead(reading, Query(query.table, "group", "", others, by=guess.column)) if is_few else None
    names_another = any(question.words[at] in STATES for at in question.content - question.on_screen)
    return None if names_another else reading
