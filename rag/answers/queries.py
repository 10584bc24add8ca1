"""Reading a question as a query on one table: which rows, and which column of them."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import combinations

from .conditions import Condition, conditions
from .lexicon import STATES, classes_of
from .matching import EXPLAINED, RELATED, Cover, Matcher, merge, scaled
from .question import VERB, Question
from .tables import Column, Table

MAX_CONDITIONS = 6
MAX_TARGETS = 6
UNFIT = -2.0
TIE = 0.1


@dataclass
class Query:
    table: Table
    conditions: tuple[Condition, ...]
    column: Column | None
    rows: list[int]
    score: float = 0.0
    rivals: tuple[Column, ...] = ()  # columns that fit the question about as well
    is_guess: bool = False  # the column was matched only loosely

    def by(self, *hows: str) -> list[Condition]:
        return [condition for condition in self.conditions if condition.how in hows]

    @property
    def named(self) -> list[int]:
        """The rows that the question is about, whether or not they meet its other conditions."""
        if self.table.is_record:
            return [0]
        return sorted(row for name in self.by("name") for row in name.rows)


def _fit(question: Question, column: Column, mention: float) -> float:
    """Whether the column holds the kind of thing that the question word asks for."""
    kind, classes, numeric = question.kind, column.classes, column.kind == "number"
    mentioned = mention > 0.15
    if kind == "time":
        if column.kind == "time":
            return 0.55
        return 0.3 if classes & {"time", "duration", "age", "frequency"} and column.kind != "flag" else UNFIT
    if kind in ("person", "place"):
        if kind in classes and (column.kind in ("text", "list") or (numeric and kind == "place")):
            return 0.55 if mentioned or column.heading not in ("from", "origin") else 0.45
        if kind == "place" and "status" in classes and all(term.need != VERB for term in question.terms):
            return 0.47
        return 0 if mention > 0.55 and column.kind in ("text", "list") else UNFIT
    if kind == "reason":
        return 0.55 if "reason" in classes else 0.4 if "status" in classes else 0 if mentioned else UNFIT
    if kind == "code":
        return 0.2 if any(character.isdigit() for character in str(column.sample)) and mentioned else UNFIT
    if kind in ("count", "amount", "measure"):
        if numeric and kind == "amount" and classes & {"price", "total", "balance"}:
            return 0.45
        if kind == "count" and classes & {"price"} and mention < 0.7:
            return UNFIT
        if numeric and kind != "measure" and "quantity" in classes:
            return 0.4 if kind == "count" or mentioned else 0.3
        if not mentioned:
            return 0.05 if numeric and kind != "count" else UNFIT
        return 0.25 if numeric or column.kind == "list" else 0.1 if str(column.sample)[:1].isdigit() else -0.4
    return -0.3 * (question.yes_no and column.kind == "flag") if mentioned else UNFIT


def _shape(question: Question, query: Query, title: Cover, matcher: Matcher) -> float:
    """How likely it is that anyone would ask for this combination of rows and column."""
    table, named = query.table, query.named
    narrowed = query.by("value", "flag", "limit", "rank", "position")
    prior = sum(condition.bonus - 0.15 for condition in query.conditions)
    if (named or len(query.conditions) > 1) and not query.rows and not question.yes_no:
        prior -= 0.7
    if query.column and query.rows and all(query.column.values[row] is None for row in query.rows[:50]):
        prior += -0.1 if named else UNFIT
    if len(named) == 1 and query.by("rank", "position") and not table.is_record:
        prior -= 0.7
    if (
        not (named or narrowed)
        and any(
            term.negated or (term.need == VERB and classes_of(term.word) & STATES) for term in question.terms
        )
        and not table.is_record
    ):
        prior -= 0.5
    wanted = matcher.cover(query.column.heading) if query.column else title
    prior += 0.25 * any(
        question.terms[term].names_kind and strength > 0.6 for term, strength in wanted.items()
    )
    if query.column:
        every_row = not table.is_record and not query.conditions and table.size > 1
        return prior - 0.25 * every_row - 0.1 * (query.column is table.key and not table.is_record)
    if question.kind in ("time", "place", "reason", "code", "measure", "amount"):
        shown = [_fit(question, each.column, 1) for each in query.by("rank", "value")]
        return (
            prior + max([*shown, -0.2 if question.kind == "amount" and title and not named else -1.2]) - 0.1
        )
    if question.kind == "person":
        return prior + (-1.0 if named and not narrowed else 0.3 if narrowed else 0.1)
    if question.kind == "count":
        return prior + (UNFIT if table.is_record else -0.1 if len(named) == 1 else 0.3)
    if table.is_record and not query.conditions and matcher.gain(title) < EXPLAINED:
        return UNFIT
    return prior + 0.02 * min(len(table.columns), 3) * (not table.is_record)


def _compatible(chosen: tuple[Condition, ...]) -> bool:
    """Each condition needs a word of its own."""
    picks = sum(condition.how in ("rank", "position") for condition in chosen)
    return (
        picks < 2
        and sum(condition.how == "limit" for condition in chosen) < 2
        and all(
            condition.how == "limit"
            or any(
                strength
                > max((other.cover.get(term, 0) for other in chosen if other is not condition), default=0)
                for term, strength in condition.cover.items()
            )
            for condition in chosen
        )
    )


def _selections(table: Table, found: list[Condition]) -> Iterator[tuple[tuple[Condition, ...], list[int]]]:
    for size in range(4):
        for chosen in filter(_compatible, combinations(found, size)):
            rows = list(range(table.size))
            for condition in sorted(chosen, key=lambda condition: condition.how in ("rank", "position")):
                rows = condition.apply(rows)
            yield chosen, rows


def _queries(table: Table, matcher: Matcher, nearby: Cover) -> Iterator[Query]:
    question, widget = matcher.question, table.widget
    title = matcher.cover(table.title, table.key.heading if table.key and not table.is_record else "")
    context = merge(title, scaled(matcher.cover(widget.label, widget.widget_type), 0.8))
    targets: list[tuple[Column | None, Cover, float]] = []
    for column in table.columns:
        match = matcher.match(column.heading)
        cover = merge(match.cover, match.opposed) if column.kind == "flag" else match.cover
        if (fit := _fit(question, column, matcher.gain(cover))) > UNFIT:
            targets.append((column, cover, fit + 0.15 * match.share))
    targets.sort(key=lambda target: -matcher.gain(target[1]) - target[2])
    found = conditions(table, matcher)[:MAX_CONDITIONS]
    for chosen, rows in _selections(table, found):
        picked = merge(*(condition.cover for condition in chosen))
        for target, cover, fit in [(None, {}, 0.0), *targets[:MAX_TARGETS]]:
            query = Query(table, chosen, target, rows)
            explained = merge(context, picked, cover)
            if not explained and any(term.need for term in question.terms):
                continue
            selects = not query.named and bool(chosen) and matcher.gain(picked) > 0.5
            selects |= (
                question.kind in ("count", "amount")
                and max(merge(cover, title if not target else {}).values(), default=0) > 0.5
            )
            whole_row = bool(query.named) and not target and len(chosen) == len(query.by("name"))
            if whole_row:
                explained = merge(
                    {term: strength for term, strength in context.items() if strength > RELATED}, picked
                )
            query.score = (
                matcher.score(explained, nearby, selects, not whole_row)
                + fit
                + _shape(question, query, title if table.title else context, matcher)
            )
            if target and not question.kind and matcher.gain(merge(picked, cover)) <= matcher.gain(picked):
                query.score -= 0.2
            if (
                target
                and question.yes_no
                and matcher.gain(explained) < matcher.gain(merge(context, picked)) + 0.25
            ):
                query.score -= 0.3
            query.is_guess = bool(target) and matcher.gain(cover) + fit < 0.55
            if question.limit and not query.by("limit"):
                query.score -= 0.5
            yield query


def best_query(table: Table, matcher: Matcher, nearby: Cover) -> Query | None:
    ranked = sorted(_queries(table, matcher, nearby), key=lambda query: -query.score)
    if not ranked:
        return None
    best = ranked[0]
    if best.column and len(best.rows) == 1:
        close = [query for query in ranked[1:4] if query.score > best.score - TIE and query.rows == best.rows]
        best.rivals = tuple(
            query.column for query in close if query.column and query.column.values[best.rows[0]] is not None
        )
    return best
