"""Finding the query on a table that best accounts for a question."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import product, starmap

from .conditions import conditions
from .lexicon import STATES, classes_of
from .matching import EXPLAINED, RELATED, Cover, Matcher, merge, scaled
from .queries import Query, selections
from .question import VERB, Question
from .sentences import is_plural
from .tables import Column, Table

MAX_TARGETS = 6
TIE = 0.1
UNFIT = -9.0

_FIGURE = re.compile(r"(?:about |under |over )?.{0,3}\d")
_PROSE = re.compile(r"(?:body|contents?|text|excerpt|snippet|preview|summary|description|notes?)$")

# What each observation adds to a query's score. One word of the question, fully explained, adds 1.
EVIDENCE = {
    "right kind": 0.55,
    "likely kind": 0.45,
    "possible kind": 0.28,
    "any number": 0.05,
    "mentioned": 0.0,
    "mentioned, but not a number": -0.4,
    "flag asked as a value": -0.3,
    "whole heading used": 0.15,
    "is the thing asked for": 0.25,
    "is the page's frame": -0.2,
    "condition": -0.15,
    "conditions leave nothing": -0.7,
    "tests the predicate": 0.2,
    "tests only the subject": -0.5,
    "ranks a single row": -0.7,
    "ignores a negation or state": -0.5,
    "ignores a limit": -0.5,
    "column of every row": -0.25,
    "flag of every row": -0.6,
    "column adds nothing": -0.35,
    "leans on another field": -0.45,
    "table is empty": -0.2,
    "cell is empty": -0.25,
    "rows of the wrong kind": -1.2,
    "rows as an amount": -0.3,
    "rows counted or named": 0.3,
    "rows listed": 0.06,
    "unfit": UNFIT,
}


@dataclass
class Target:
    column: Column
    cover: Cover
    fit: float
    share: float  # of the heading, that the question used


def _numeric_fit(question: Question, column: Column, mention: float) -> str:
    kind = question.kind
    if column.kind != "number":
        if kind != "measure" and column.kind == "time" and "duration" not in column.classes:
            return "unfit"
        has_digits = column.kind == "list" or _FIGURE.match(str(column.sample))
        return "mentioned" if has_digits else "unfit" if kind == "count" else "mentioned, but not a number"
    if column.classes & {"price", "total", "balance"} and kind == "amount":
        return "right kind"
    if "quantity" in column.classes and kind != "measure":
        return "likely kind"
    if "price" in column.classes and kind == "count" and mention < 0.7:
        return "unfit"
    if kind == "amount" and is_plural(column.heading) and " " not in column.heading:
        return "any number" if mention else "unfit"
    return "possible kind" if mention else "unfit" if kind == "count" else "any number"


def _fit(question: Question, column: Column, mention: float) -> str:
    """Whether the column holds the kind of thing that the question word asks for."""
    kind, classes = question.kind, column.classes
    mention = mention if mention > 0.15 else 0
    if kind in ("count", "amount", "measure") and (mention or column.kind == "number"):
        return _numeric_fit(question, column, mention)
    if kind == "wording":
        is_prose = _PROSE.search(column.heading) and " " in str(column.sample) and not column.looks_like_names
        return "right kind" if is_prose else "unfit"
    if kind == "time":
        if column.kind == "time":
            return "right kind"
        lasts = "duration" in classes and (mention or classes & {"remaining", "arrival"})
        timely = column.kind != "flag" and (
            lasts or classes & {"year", "frequency"} or ("time" in classes and column.kind != "number")
        )
        return "possible kind" if timely else "unfit"
    if kind in ("person", "place", "reason"):
        if column.kind == "flag" or (column.kind == "number" and kind != "place"):
            return "unfit"
        if kind in classes:
            return "likely kind" if "origin" in classes and not mention else "right kind"
        # "Where is my order?" and "why not?" are answered by a status too.
        if "status" in classes and kind != "person" and (kind == "reason" or not question.has_verb):
            return "likely kind" if kind == "place" else "possible kind"
        if kind == "person" and column.looks_like_names and not classes and question.has_verb:
            return "possible kind"
        return "mentioned" if mention > RELATED else "unfit"
    if question.yes_no and question.has_verb and "status" in classes and not mention:
        return "possible kind"
    if not mention or (kind == "code" and not any(character.isdigit() for character in str(column.sample))):
        return "unfit"
    return "flag asked as a value" if question.yes_no and column.kind == "flag" else "mentioned"


def _targets(table: Table, matcher: Matcher) -> list[Target]:
    """The columns that the question may be asking for."""
    targets = []
    for column in table.columns:
        match = matcher.match(column.heading)
        cover = merge(match.cover, match.opposed) if column.kind == "flag" else match.cover
        fit = _fit(matcher.question, column, matcher.gain(cover))
        # An unexplained verb may name another quantity ("weigh"), unless there is only one to choose.
        if fit != "unfit" and not (
            fit == "any number" and matcher.question.has_verb and len(table.columns) > 2
        ):
            targets.append(
                Target(
                    column, cover, EVIDENCE[fit] + EVIDENCE["whole heading used"] * match.share, match.share
                )
            )
    return sorted(targets, key=lambda target: -matcher.gain(target.cover) - target.fit)[:MAX_TARGETS]


def _about_rows(question: Question, query: Query, wanted: Cover) -> Iterator[str]:
    if query.table.widget.frame:
        yield "is the page's frame"
    if not query.table.size:
        yield "table is empty"
    yield from ("condition" for _ in query.conditions)
    if (query.named or len(query.conditions) > 1) and not query.rows and not question.yes_no:
        spurious = any(all(question.terms[term].names_kind for term in test.cover) for test in query.tests)
        yield "unfit" if spurious else "conditions leave nothing"
    if any(
        question.terms[term].need == VERB and test.cover[term] > RELATED
        for test in query.tests
        for term in test.cover
    ):
        yield "tests the predicate"
    elif query.tests and all(question.terms[term].names_kind for test in query.tests for term in test.cover):
        yield "tests only the subject"
    if len(query.named) == 1 and query.pick:
        yield "ranks a single row"
    if question.limit and not query.by("limit"):
        yield "ignores a limit"
    left_out = (term for at, term in enumerate(question.terms) if at not in wanted)
    states = (term for term in left_out if term.need == VERB and classes_of(term.word) & STATES)
    if not (query.named or query.conditions) and (any(states) or question.has("not", "no")):
        yield "ignores a negation or state"


def _about_column(query: Query, column: Column) -> Iterator[str]:
    if query.rows and all(column.values[row] is None for row in query.rows[:50]):
        yield "cell is empty" if query.named else "unfit"
    if query.table.is_record and any(test.column is not column for test in query.tests):
        yield "leans on another field"
    if column is query.table.key and not query.table.is_record:
        yield "column adds nothing"
    if not query.named and len(query.rows) > 1 and (not query.conditions or column.kind == "number"):
        yield "flag of every row" if column.kind == "flag" else "column of every row"


def _about_whole_rows(question: Question, query: Query) -> str:
    """With no column, the answer is the rows themselves, and the cells that they were picked by."""
    table, kind = query.table, question.kind
    if kind == "wording":
        return "unfit"
    if kind == "count":
        return (
            "unfit"
            if table.is_record or table.is_map
            else "mentioned"
            if query.named
            else "rows counted or named"
        )
    if kind == "person" and (query.pick or not query.named):
        if query.conditions or kind in classes_of(table.title):
            return "rows counted or named"
        are_people = table.key and table.key.looks_like_names and table.key.heading != "title"
        return "rows listed" if are_people else "rows of the wrong kind"
    if table.widget.frame and query.by("name") and not (query.tests or question.asks_existence):
        return "unfit"  # a note's metadata is not its contents
    if table.widget.frame and query.by("flag") and not query.named:
        return "unfit"  # the bundle says what is open
    if not kind:
        return "mentioned" if table.is_record else "rows listed"
    shown = [
        condition.column
        for condition in query.by("rank", "value")
        if kind != "person" or "person" in condition.column.classes
    ]
    if len(table.columns) == 1 and not table.is_record:
        shown.append(Column(table.title, table.columns[0].values))
    best = max((_fit(question, column, 1) for column in shown), key=EVIDENCE.__getitem__, default="unfit")
    if best.endswith("kind") or best == "mentioned":
        return "possible kind" if best.endswith("kind") else "rows as an amount"
    return "unfit" if query.named else "rows as an amount" if kind == "amount" else "rows of the wrong kind"


class _Judge:
    """Scores queries on one table. `nearby` is what the rest of its widget would explain."""

    def __init__(self, table: Table, matcher: Matcher, nearby: Cover) -> None:
        self.matcher, self.question, self.nearby = matcher, matcher.question, nearby
        label = scaled(matcher.cover(table.widget.label, table.widget.widget_type), 0.8)
        title = matcher.cover(table.title)
        if table.key and not table.is_record:
            title = merge(title, scaled(matcher.cover(table.key.heading), 0.95))
        self.title, self.context = title if table.title else label, merge(title, label)

    def _evidence(self, query: Query, wanted: Cover, given: Cover) -> Iterator[str]:
        question, gain = self.question, self.matcher.gain
        yield from _about_rows(question, query, wanted)
        yield from (
            _about_column(query, query.column) if query.column else [_about_whole_rows(question, query)]
        )
        asked = _firm(merge(wanted, query.pick.cover if query.pick else {}))
        if question.kind != "person" and any(question.terms[term].names_kind for term in asked):
            yield "is the thing asked for"
        if query.column and not question.kind and gain(merge(given, wanted)) < gain(given) + 0.2:
            yield "column adds nothing"

    def scored(self, selection: Query, target: Target | None) -> Query:
        question, gain = self.question, self.matcher.gain
        query = replace(selection, column=target.column if target else None, score=UNFIT)
        picked = merge(*(condition.cover for condition in query.conditions))
        # An answer that narrows nothing down has less excuse for a word that it leaves out.
        is_broad = not (query.tests or query.pick) and not (target and query.named)
        known = merge(_firm(self.context) if is_broad and query.named else self.context, picked)
        wanted = target.cover if target else self.title
        explained = merge(known, wanted) if target else known
        if not (
            explained
            or query.by("limit")
            or (target and query.named and (question.terms or not question.has("i")))
        ):
            return query
        if target and target.fit == EVIDENCE["any number"] and len(query.rows) > 1:
            return query
        selects = not query.named and gain(picked) > EXPLAINED
        selects |= question.kind in ("count", "amount", "time", "place") and gain(wanted) > EXPLAINED
        evidence = self._evidence(
            query, wanted, known if question.yes_no or (target and target.share < 0.7) else picked
        )
        query.score = self.matcher.score(explained, self.nearby, selects, lenient=not is_broad)
        query.score += sum(EVIDENCE[name] for name in evidence) + (target.fit if target else 0)
        query.score += sum(condition.bonus for condition in query.conditions)
        query.is_guess = target is not None and gain(wanted) < EXPLAINED and target.fit < 0.4
        query.is_complete = all(
            at in explained for at, term in enumerate(question.terms) if term.need == VERB
        )
        return query


def _firm(cover: Cover) -> Cover:
    """Without the matches that rest on meaning alone."""
    return {term: strength for term, strength in cover.items() if strength > RELATED}


def best_query(table: Table, matcher: Matcher, nearby: Cover) -> Query:
    judge, targets = _Judge(table, matcher, nearby), [None, *_targets(table, matcher)]
    queries = starmap(judge.scored, product(selections(table, conditions(table, matcher)), targets))
    best, *others = sorted(queries, key=lambda query: -query.score)
    if best.column and len(best.rows) == 1:
        close = [
            query.column for query in others[:3] if query.score > best.score - TIE and query.rows == best.rows
        ]
        rivals = tuple(
            column
            for column in close
            if column and column.kind == best.column.kind and column.values[best.rows[0]] is not None
        )
        best.rivals = rivals[:1]
    return best
