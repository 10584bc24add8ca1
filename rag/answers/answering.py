"""A question's answer: stated if one reading is likely enough, and otherwise the readings to choose from."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import partial

from samepage_core.english import typos
from uistate.screen import Screen

from ..querysets.reach import Reach, within_reach
from ..tables import phrases, wording
from ..tables.clock import Clock
from ..tables.queries import Query, Result, Value
from ..tables.tables import Table
from .candidates import next_in_order
from .choosing import Likely, choose, is_verdict, pooled
from .question import naming_terms
from .readings import NOTHING, Ran, Reading, read
from .scoring.features import Encoder
from .statements import Source, Statement
from .suggestions import suggested_queries

UNSEEN = "I can't see that on your screen."
NOTES_UNSEEN = "I can't see that on your screen, and a note's text is not shared with me."
UNSURE = "I'm not sure what you mean."
MAX_OFFERED, WORTH_OFFERING = 3, 0.08
MAX_TABLE_ROWS, MAX_BARS = 10, 12


@dataclass(frozen=True)
class Answer:
    text: str = UNSEEN
    source: Source = "none"
    widgets: list[str] = field(default_factory=list)
    confidence: float = 0
    values: list[Value] = field(default_factory=list)
    # The names of the rows that were used.
    rows: list[str] = field(default_factory=list)
    # Headings and then rows, if several are shown.
    table: list[list[str]] = field(default_factory=list)
    bars: list[tuple[str, float]] = field(default_factory=list)
    query: Query | None = None
    # When unsure: the likeliest queries, each with its title.
    readings: list[tuple[str, Query]] = field(default_factory=list)
    # When the message is not about the screen: what it is about, and those of its words that say more.
    route: Statement | None = None
    topic: str = ""


def _small_table(table: Table, query: Query, result: Result) -> list[list[str]]:
    if query.operation not in ("show", "count", "any") or len(result.rows) < 2 or result.values == (False,):
        return []
    names = [table.key.name, query.column, *(test.column for test in query.where)]
    columns = [table.columns[name] for name in dict.fromkeys(names) if name]
    rows = [[phrases.value(column, row) for column in columns] for row in result.rows[:MAX_TABLE_ROWS]]
    return [[column.heading for column in columns], *rows] if len(columns) > 1 else []


def _stated(reach: Reach, query: Query, confidence: float = 1) -> Answer:
    if not (outcome := reach.run(query)):
        return Answer()
    table, result, text = outcome
    return Answer(
        text=text,
        source=table.source,
        widgets=[table.instance] if table.instance else [],
        confidence=confidence,
        values=list(result.values),
        rows=[] if table.is_record else [table.key.cells[row].text for row in result.rows[:MAX_TABLE_ROWS]],
        table=_small_table(table, query, result),
        bars=list(result.groups[:MAX_BARS]) if query.operation == "group" else [],
        query=None if query.operation == "absent" else query,
    )


def _unsure(likely: list[Likely], clock: Clock) -> Answer:
    offered: dict[str, Query] = {}
    for probability, reading in pooled(likely):
        if probability >= WORTH_OFFERING and isinstance(reading, Ran) and not is_verdict(reading):
            offered.setdefault(wording.title(reading.linked.table, reading.query, clock), reading.query)
    return Answer(UNSURE, readings=list(offered.items())[:MAX_OFFERED])


def _lacks_only_a_name(reading: Reading) -> bool:
    """Whether the table has every word of the question but for one name, which no cell has."""
    if not isinstance(reading, Ran) or reading.query.operation != "absent":
        return False
    linked, question = reading.linked, reading.linked.question
    name = linked.links[reading.query.where[0]].span
    known = linked.title.union(*linked.headings.values())
    return name <= question.names and set() < question.content - name <= known


def _no_such(absent: Ran, reach: Reach, previous: Query | None) -> Answer:
    """For a question that wanted a value, which is declined with the reason."""
    if not (outcome := reach.run(absent.query)):
        return Answer(query=previous)
    return Answer(wording.word(outcome.table, absent.query, Result((), ()), reach.clock), query=previous)


def answer_query(query: Query, screen: Screen) -> Answer:
    """For a reading that the user has chosen. It runs on the screen as it is now."""
    return within_reach(screen, partial(_stated, query=query))


def answer(
    question: str,
    screen: Screen,
    *,
    previous: Query | None = None,
    rivals: Sequence[Statement] = (),
) -> Answer:
    """`previous` is the last answer's query, for a follow-up. `rivals` compete with the screen."""
    return within_reach(screen, partial(_answer, question, screen, previous, rivals))


def _answer(
    question: str, screen: Screen, previous: Query | None, rivals: Sequence[Statement], reach: Reach
) -> Answer:
    # Imported late, because the web process has no use for torch.
    from .scoring.scorer import load

    scorer, clock = load(), reach.clock
    if suggested := suggested_queries(reach.tables).get(question):
        return _stated(reach, suggested)
    samples = reach.samples(naming_terms(question))
    readings = read(question, screen, samples, scorer.vectors, clock, previous, rivals, reach.tables)
    asked = readings.question
    if not asked.words:
        return Answer()
    if sequel := next_in_order(asked, readings.previous):
        return _stated(reach, sequel)
    likely = list(map(Likely, scorer.probabilities(Encoder(readings).encode()), readings.all))
    chosen = choose(likely, asked)
    if chosen is None or chosen.reading is NOTHING:
        missing = next((each for each in readings.all if _lacks_only_a_name(each)), None)
        if isinstance(missing, Ran):
            return _no_such(missing, reach, previous)
        if not chosen:
            return _unsure(likely, clock)
        return Answer(NOTES_UNSEEN if screen.ui_context and screen.ui_context.workspace else UNSEEN)
    confidence, reading = min(1, round(chosen.probability, 2)), chosen.reading
    if isinstance(reading, Ran):
        if reading.query.operation == "absent" and not asked.opens_with_a_verb:
            return _no_such(reading, reach, previous)
        return _stated(reach, reading.query, confidence)
    if reading.text:
        text = wording.sentence(reading.text)
        return Answer(text, reading.source, list(reading.widgets), confidence, [*reading.values])
    usual = scorer.routes.get(reading.kind, [])
    topic = [asked.words[at] for at in sorted(asked.content) if not typos.corrections(asked.terms[at], usual)]
    return Answer(confidence=confidence, route=reading, topic=" ".join(topic))
