"""Every reading of a question: the queries that it could mean with their results, and the statements."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import chain, islice
from typing import NamedTuple

from samepage_core.english.text import wordset
from uistate.screen import Screen
from uistate.wording import NAME_FIELDS

from ..tables.cells import BLANK
from ..tables.clock import Clock
from ..tables.queries import Query, Result, fits, run, select
from ..tables.tables import Table
from ..tables.terms import terms, tokens
from .candidates import Candidates
from .linking import Linked, index_of
from .question import Question, parse
from .statements import Statement, statements
from .vectors import Vectors
from .verdicts import Verdicts

MAX_LISTS, MAX_UNNAMED_LISTS, MAX_RECORDS, MAX_QUERIES = 3, 12, 7, 900
# A longer question stands alone, and so does one such as "is there a gym?", unless it points back.
FOLLOW_UP_WORDS = 7
POINTING = wordset("those them these it its that they their he she him his her one ones too either")

NOTHING = Statement("nothing", source="none")
# What a message may be about other than the screen. A persona has a way of answering each.
_ROUTES = "said, asked, went wrong, did, before, tabs, memories, abilities, greeting, thanks, find, catalog"
ROUTES = [Statement(kind, source="none") for kind in _ROUTES.split(", ")]


class Ran(NamedTuple):
    linked: Linked
    query: Query
    result: Result


Reading = Ran | Statement


@dataclass
class Readings:
    question: Question
    tables: list[Linked]
    previous: Query | None
    all: list[Reading]


def words_on(tables: list[Table]) -> set[str]:
    columns = [column for table in tables for column in table.columns.values()]
    names = [*(f"{table.label} {table.title}" for table in tables), *(column.heading for column in columns)]
    return set(tokens(" ".join(chain(names, (text[:200] for column in columns for text in column.texts)))))


def _ran(linked: Linked, previous: Query | None) -> Iterator[Ran]:
    candidates = Candidates(linked, previous if previous and previous.table == linked.table.id else None)
    queries = dict.fromkeys(chain(Verdicts(candidates).queries(), candidates.queries()))
    for query in islice(queries, MAX_QUERIES):
        if query.column not in candidates.ruled_out and (result := run(linked.table, query)):
            yield Ran(linked, query, result)


def _takes_a_name_apart(ran: Ran, tables: list[Linked]) -> bool:
    """An answer to a yes-or-no question must treat a name such as "How notes work" as that name."""
    query, question = ran.query, ran.linked.question
    content = question.content
    if query.operation not in ("all", "any") and not (
        ran.linked.table.is_record and question.opens_with_a_verb
    ):
        return False
    used = [ran.linked.links[test].span for test in (*query.where, query.other) if test]
    links = [each.links[test] for each in tables for test in each.named if test.column == each.table.key.name]
    names = [link.span for link in links if link.how == "exact" and len(link.span & content) > 1]
    return bool(names) and not any(name & content <= span for name in names for span in used)


def _is_another_record(ran: Ran) -> bool:
    """Whether the question has a name such as "SO-1004" or "tom's", which this record has not."""
    linked, question = ran.linked, ran.linked.question
    owners = {at for at in question.content if question.words[at + 1 : at + 2] == ["s"]}
    compared = linked.links[ran.query.other].span if ran.query.other else frozenset()
    known = linked.title.union(compared, *linked.headings.values())
    strangers = {
        at for at in (question.names | owners) - known if question.terms[at] not in index_of(linked.table)
    }
    beside_its_name = any(linked.title & {at - 1, at + 1} for at in strangers)
    return beside_its_name or bool(strangers and linked.table.place)


def _is_beside_the_point(ran: Ran) -> bool:
    """Such as one of a form's empty fields, or its name, where the question does not ask for that."""
    linked, query, question = ran.linked, ran.query, ran.linked.question
    if linked.is_all_that_is_asked and question.words[:2] == ["how", "many"]:
        return query.operation == "show" and bool(linked.table.place)
    column = linked.table.columns.get(query.other.column if query.other else query.column)
    if not (column and linked.table.is_record and linked.table.place):
        return False
    is_asked_for = bool(linked.headings[column.name] & linked.content - linked.title)
    if BLANK in column.texts:
        return not is_asked_for
    is_name = column.heading.rpartition(" ")[2] in NAME_FIELDS
    return is_name and question.opens_with_a_verb and not (is_asked_for or linked.named)


def _passes_over_a_row(ran: Ran) -> bool:
    """Whether the question names a row, here or not, and the reading is about another."""
    linked, query, question = ran.linked, ran.query, ran.linked.question
    if linked.table.is_record:
        return _is_another_record(ran)
    if query.operation == "absent":
        return False
    key, tests = linked.table.key, filter(None, (*query.where, query.other))
    used = linked.title.union(*linked.headings.values(), *(linked.links[test].span for test in tests))
    if question.names - used and any(linked.links[test].how == "inherited" for test in query.where):
        return True
    for test in linked.named if question.opens_with_a_verb else ():
        link = linked.links[test]
        if test.column == key.name and link.how == "exact" and not link.span & used:
            return not set(select(linked.table, (test,))) & set(ran.result.rows)
    index = index_of(linked.table)
    numbers = [at for at in question.names - used if at and question.words[at].isdigit()]
    return any(
        question.terms[at] not in index
        and any(column is key for column, _, _ in index.get(question.terms[at - 1], ()))
        for at in numbers
    )


def _names_what_is_shown(tables: list[Linked]) -> bool:
    """Such as a list of "SEO issues", which an answer that there are none would overlook."""
    names = [each.table.title for each in tables if each.table.size and not each.table.is_record]
    names += [column.heading for each in tables for column in each.table.columns.values() if column.texts]
    asked = {each.question.terms[at] for each in tables[:1] for at in each.question.content}
    return any(set() < set(terms(name)) <= asked for name in names)


def read(
    text: str,
    screen: Screen,
    tables: list[Table],
    vectors: Vectors,
    clock: Clock,
    previous: Query | None = None,
    rivals: Sequence[Statement] = (),
    shown: Sequence[Table] = (),
) -> Readings:
    """`shown` are the tables as the screen has them, where some of `tables` are samples of longer ones."""
    question = parse(text, words_on(tables), vectors, clock)
    if not question.words:
        return Readings(question, [], None, [NOTHING])
    tables = [table for table in tables if not table.cues or table.cues.intersection(question.terms)]
    is_fragment = len(question.words) <= FOLLOW_UP_WORDS and not question.opens_with_a_verb
    follows = is_fragment or question.has(POINTING) or question.words[0] == "and"
    if not (follows and previous and any(fits(table, previous) for table in tables)):
        previous = None
    ranked = sorted(
        (Linked(table, question, clock) for table in tables),
        key=lambda linked: (bool(previous and previous.table == linked.table.id), linked.fit),
        reverse=True,
    )
    lists = [linked for linked in ranked if not linked.table.is_record]
    lists = [linked for linked in lists if linked.is_all_that_is_asked] or lists
    chosen = lists[:MAX_LISTS] + [linked for linked in ranked if linked.table.is_record][:MAX_RECORDS]
    instances = list(dict.fromkeys(linked.table.instance for linked in ranked))[:4]
    widgets = [w for w in screen.widgets if w.instance in instances or (not w.state and not w.frame)][:8]
    as_shown = {table.id: table for table in shown}
    stated = list(statements(screen, [as_shown.get(table.id, table) for table in tables], widgets))
    if _names_what_is_shown(ranked):
        stated = [each for each in stated if not each.kind.startswith("no ")]
    readings: list[Reading] = [NOTHING, *ROUTES, *rivals, *stated]
    for linked in chosen:
        readings += [
            ran
            for ran in _ran(linked, previous)
            if not (_takes_a_name_apart(ran, ranked) or _passes_over_a_row(ran) or _is_beside_the_point(ran))
        ]
    # A list may be asked for in words that nothing here has, as links are by "bookmarks".
    for linked in lists[MAX_LISTS:MAX_UNNAMED_LISTS]:
        table = linked.table
        for query in (Query(table.id, "show", table.key.name), Query(table.id, "count")):
            if result := run(table, query):
                readings.append(Ran(linked, query, result))
    return Readings(question, ranked, previous, readings)
