"""Every reading of a question: the queries that it could mean with their results, and the statements."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import chain, islice
from typing import NamedTuple

from uistate.screen import Screen

from ..tables.clock import Clock
from ..tables.queries import Query, Result, fits, run
from ..tables.tables import Table
from ..tables.terms import tokens
from .candidates import Candidates
from .linking import Linked
from .question import Question, parse
from .statements import Statement, statements
from .vectors import Vectors
from .verdicts import Verdicts

MAX_LISTS, MAX_RECORDS, MAX_QUERIES = 3, 7, 900
# A longer question stands alone, unless it points back.
FOLLOW_UP_WORDS = 7
POINTING = (
    "those",
    "them",
    "these",
    "it",
    "its",
    "that",
    "they",
    "their",
    "he",
    "she",
    "his",
    "her",
    "one",
    "ones",
)

NOTHING = Statement("nothing", source="none")
# What a message may be about other than the screen. A persona has a way of answering each.
ROUTES = [
    Statement(kind, source="none")
    for kind in [
        "said",
        "asked",
        "went wrong",
        "did",
        "before",
        "tabs",
        "memories",
        "abilities",
        "greeting",
        "thanks",
        "find",
        "catalog",
    ]
]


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
    """A yes or no must treat a row's whole name, such as "How notes work", as that name."""
    query, content = ran.query, ran.linked.question.content
    if query.operation not in ("all", "any"):
        return False
    used = [ran.linked.links[test].span for test in (*query.where, query.other) if test]
    links = [each.links[test] for each in tables for test in each.named if test.column == each.table.key.name]
    names = [link.span for link in links if link.how == "exact" and len(link.span & content) > 1]
    return bool(names) and not any(name & content <= span for name in names for span in used)


def read(
    text: str,
    screen: Screen,
    tables: list[Table],
    vectors: Vectors,
    clock: Clock,
    previous: Query | None = None,
    rivals: Sequence[Statement] = (),
) -> Readings:
    question = parse(text, words_on(tables), vectors, clock)
    if not question.words:
        return Readings(question, [], None, [NOTHING])
    follows = len(question.words) <= FOLLOW_UP_WORDS or question.has(POINTING)
    if not (follows and previous and any(fits(table, previous) for table in tables)):
        previous = None
    ranked = sorted(
        (Linked(table, question, clock) for table in tables),
        key=lambda linked: (bool(previous and previous.table == linked.table.id), linked.fit),
        reverse=True,
    )
    lists = [linked for linked in ranked if not linked.table.is_record]
    lists = ([linked for linked in lists if linked.is_all_that_is_asked] or lists)[:MAX_LISTS]
    chosen = lists + [linked for linked in ranked if linked.table.is_record][:MAX_RECORDS]
    instances = list(dict.fromkeys(linked.table.instance for linked in ranked))[:4]
    widgets = [w for w in screen.widgets if w.instance in instances or (not w.state and not w.frame)][:8]
    readings: list[Reading] = [NOTHING, *ROUTES, *rivals, *statements(screen, tables, widgets)]
    for linked in chosen:
        readings += [ran for ran in _ran(linked, previous) if not _takes_a_name_apart(ran, ranked)]
    return Readings(question, ranked, previous, readings)
