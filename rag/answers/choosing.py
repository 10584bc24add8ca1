"""From the readings' probabilities to the one that is likely enough to state, if any is."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Sequence
from typing import NamedTuple

from ..tables.queries import run
from .linking import naming
from .readings import Ran, Reading

# Chosen on questions that were neither trained on nor reported.
THRESHOLD = 0.72
VERDICT_THRESHOLD = 0.85
LITERAL_THRESHOLD = 0.45
VERDICTS = ("all", "any", "absent")


class Likely(NamedTuple):
    probability: float
    reading: Reading


def is_verdict(reading: Reading) -> bool:
    return isinstance(reading, Ran) and reading.query.operation in VERDICTS


def _outcome(reading: Reading) -> Hashable:
    """Readings with one outcome share their probability."""
    if not isinstance(reading, Ran):
        return frozenset(reading.values) or (reading.kind.removesuffix(" of one"), reading.source)
    values = reading.result.values
    if is_verdict(reading) and values:
        return values
    if values in ((), ("true",), ("false",)):
        return reading.query.table, values, reading.result.rows
    return frozenset(value if isinstance(value, str) else f"{value:.15g}" for value in values)


def _grounds(reading: Reading) -> Hashable:
    """What a test of a cell has in common with the cell itself, and one problem with all of them."""
    if not isinstance(reading, Ran):
        return "problems" if reading.kind.startswith("problem") else _outcome(reading)
    query = reading.query
    if query.operation not in ("show", "all"):
        return _outcome(reading)
    return query.table, query.other.column if query.other else query.column, reading.result.rows


def pooled(likely: Sequence[Likely], key: Callable[[Reading], Hashable] = _outcome) -> list[Likely]:
    """The likeliest reading of each group, with the probability of the whole group, best first."""
    groups = defaultdict(list)
    for each in likely:
        groups[key(each.reading)].append(each)
    totals = [
        Likely(sum(each.probability for each in group), max(group, key=lambda each: each.probability).reading)
        for group in groups.values()
    ]
    return sorted(totals, key=lambda each: -each.probability)


def _cell(likely: Likely) -> Likely | None:
    """In place of a test, the cell that it rests on."""
    probability, reading = likely
    if not isinstance(reading, Ran) or not is_verdict(reading):
        return likely
    query = reading.query
    if query.operation != "all" or not query.other:
        return None
    shown = query._replace(operation="show", column=query.other.column, other=None)
    result = run(reading.linked.table, shown)
    return Likely(probability, Ran(reading.linked, shown, result)) if result else None


def _is_loose(reading: Reading) -> bool:
    """A status of "done" is no ground for a no to "is it downloaded?", nor a word in prose for a yes."""
    if not isinstance(reading, Ran) or not (test := reading.query.other):
        return False
    link = reading.linked.links[test]
    if link.how == "literal":
        return not reading.linked.headings[test.column]
    return link.how == "part" and link.share < 0.5 and reading.query.operation == "all"


def _in_its_own_words(reading: Reading) -> bool:
    """Whether the table's name and the query's columns and cells have every word of the question."""
    if not isinstance(reading, Ran) or reading.query.operation != "show" or reading.query.pick:
        return False
    linked, query = reading.linked, reading.query
    names = [query.column, *(test.column for test in query.where if test.column)]
    spans = [*(linked.headings[name] for name in names), *(linked.links[test].span for test in query.where)]
    return (
        bool(linked.content) and linked.content <= linked.title.union(*spans) and not linked.question.denies
    )


def _backing(best: Likely, likely: Sequence[Likely]) -> float:
    """A statement that singles out one row of a list is backed by the reading that lists them all."""
    if isinstance(best.reading, Ran) or not best.reading.values:
        return 0
    return sum(
        probability
        for probability, reading in likely
        if isinstance(reading, Ran)
        and not reading.query.where
        and set(best.reading.values) < set(reading.result.values)
    )


def _summary(best: Reading, likely: Sequence[Likely]) -> Likely | None:
    """For a question that names a widget and nothing in it."""
    if not isinstance(best, Ran):
        return None
    table, question = best.linked.table, best.linked.question
    if not set() < question.content <= naming(question, table.label) or question.denies:
        return None
    about = sum(
        p for p, each in likely if isinstance(each, Ran) and each.linked.table.instance == table.instance
    )
    for probability, each in likely:
        if not isinstance(each, Ran) and each.kind == "summary" and each.widgets == (table.instance,):
            return Likely(about + probability, each) if about + probability >= THRESHOLD else None
    return None


def choose(likely: Sequence[Likely]) -> Likely | None:
    best = pooled(likely)[0]
    probability = best.probability + _backing(best, likely)
    if probability >= (VERDICT_THRESHOLD if is_verdict(best.reading) else THRESHOLD):
        return _cell(best) if _is_loose(best.reading) else best._replace(probability=probability)
    if probability >= THRESHOLD and (cell := _cell(best)):
        return cell
    if summary := _summary(best.reading, likely):
        return summary
    cell = _cell(pooled(likely, _grounds)[0])
    if cell and cell.probability >= (LITERAL_THRESHOLD if _in_its_own_words(cell.reading) else THRESHOLD):
        return cell
    return None
