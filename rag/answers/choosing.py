"""From the readings' probabilities to the one that is likely enough to state, if any is."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Sequence
from typing import NamedTuple

from ..tables.queries import run
from ..tables.terms import tokens
from .grounding import grounded, is_of_a_page
from .linking import naming, words_of
from .question import NEGATIONS, Question
from .readings import NOTHING, Ran, Reading
from .spelling import is_spelt_out

# Chosen on questions that were neither trained on nor reported.
THRESHOLD = 0.76
VERDICT_THRESHOLD = 0.85
LITERAL_THRESHOLD = 0.45
SPELT_OUT_THRESHOLD = 0.01
NEGLIGIBLE = 1e-4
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
    if not reading.result.rows:
        return reading.query.table, reading.query.where
    if values in ((), ("true",), ("false",)):
        return reading.query.table, values, reading.result.rows
    return frozenset(value if isinstance(value, str) else f"{value:.15g}" for value in values)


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


def _evidence(reading: Reading) -> Reading | None:
    """In place of a yes or a no, the cells or the rows that it rests on."""
    if not isinstance(reading, Ran) or not is_verdict(reading):
        return reading
    query, table = reading.query, reading.linked.table
    if query.operation == "absent" or query.pick:
        return None
    column = query.other.column if query.other else table.key.name
    shown = query._replace(operation="show", column=column, other=None)
    result = run(table, shown)
    return Ran(reading.linked, shown, result) if result else None


def _grounds(reading: Reading) -> Hashable:
    """What a yes or a no has in common with its evidence, and one problem with all of them."""
    evidence = _evidence(reading) or reading
    if not isinstance(evidence, Ran):
        return "problems" if evidence.kind.startswith("problem") else _outcome(evidence)
    query = evidence.query
    if query.operation != "show" or not evidence.result.rows:
        return _outcome(evidence)
    return query.table, query.column, evidence.result.rows


def _is_loose(reading: Reading) -> bool:
    """Whether a yes or a no tests a column that the question may not mean."""
    if not isinstance(reading, Ran) or not is_verdict(reading):
        return False
    linked, query = reading.linked, reading.query
    test = query.other or next(reversed(query.where), None)
    if not test or not test.column:
        return False
    link, named, column = linked.links[test], linked.headings[test.column], linked.table.columns[test.column]
    if link.how == "literal":
        # A status of "done" is no ground for a no to "is it downloaded?", nor a "top result" for a no to
        # "is Element among the results?".
        partly = len(named) < len(words_of(column.heading))
        return not named or (partly and bool(link.span & linked.question.on_screen))
    if link.how == "limit":
        return not named and sum(other.kind == column.kind for other in linked.table.columns.values()) > 1
    if link.how != "part":
        return False
    # Nor is a word in prose any ground for a yes, nor the "attachments" of "No attachments".
    cells = [column.cells[row].text for row in reading.result.rows]
    denied = any(NEGATIONS.intersection(tokens(text[:500])) for text in cells) and not linked.question.denies
    return query.operation == "all" and (link.share < 0.5 or denied)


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


def _spelt_out(likely: Sequence[Likely], question: Question) -> Likely | None:
    """The one result that the question spells out, unless the scorer knows such screens and rules it out."""
    spelt = [(p, grounded(each)) for p, each in likely if is_spelt_out(each, question)]
    found = pooled([Likely(p, each) for p, each in spelt if each])
    if len(found) != 1:
        return None
    probability, reading = found[0]
    is_beyond_the_scorer = is_of_a_page(reading) or not isinstance(reading, Ran)
    return found[0] if is_beyond_the_scorer or probability >= SPELT_OUT_THRESHOLD else None


def choose(every: Sequence[Likely], question: Question) -> Likely | None:
    likely = [Likely(p, grounded(each) or NOTHING) for p, each in every if p > NEGLIGIBLE]
    best = pooled([Likely(p, (_is_loose(each) and _evidence(each)) or each) for p, each in likely])[0]
    probability = best.probability + _backing(best, likely)
    is_unsure = probability < THRESHOLD or best.reading is NOTHING
    if is_unsure and (spelt_out := _spelt_out(every, question)):
        return spelt_out
    if probability >= (VERDICT_THRESHOLD if is_verdict(best.reading) else THRESHOLD):
        return best._replace(probability=probability)
    if summary := _summary(best.reading, likely):
        return summary
    probability, reading = pooled(likely, _grounds)[0]
    evidence = _evidence(reading)
    if evidence and probability >= (LITERAL_THRESHOLD if _in_its_own_words(evidence) else THRESHOLD):
        return Likely(probability, evidence)
    return None
