"""What is wrong and what is unsaved: the questions that look across all widgets."""

import re
from collections.abc import Callable, Iterator
from itertools import chain, islice
from typing import Any

from uistate.problems import MAX_PROBLEMS

from . import lexicon
from .lexicon import classes_of, stem
from .matching import Cover, Matcher, merge, scaled
from .readings import Reading
from .sentences import clip, fact, is_plural, series, there_are
from .tables import Column, Panel, Table

_UNSAVED = re.compile(
    r"\b(?:unsaved|not saved|dirty|uncommitted|unapplied|unpublished|pending (?:change|edit|key|save)s?"
    r"|(?:changed|modified|edited) \w+s|has changes)\b"
)
_EDITED = re.compile(r"(?:is )?(?:modified|edited|changed|pending save)")
_EDITS = lexicon.stems("change edit pending forget forgot work apply lose close")
_WARNING = re.compile(r"\b(?:warning|alert|issue|blocker|fault|alarm|conflict)s?$")
_WORRYING = {"bad", "late", "cancelled", "low", "alert", "soldout", "missing"}


def _is_worrying(column: Column, value: Any) -> bool:
    if isinstance(value, bool):
        sound = column.heading.removeprefix("is ") in (
            "ok",
            "healthy",
            "valid",
            "connected",
            "online",
            "reachable",
        )
        return not value if sound else value and bool(column.classes & {"bad", "late"})
    if not isinstance(value, str) or value.lower().startswith(("no", "ok")):
        return False
    return bool(
        _WARNING.search(column.heading) or ("status" in column.classes and classes_of(value) & _WORRYING)
    )


def _cells(table: Table, test: Callable[[Column, Any], bool]) -> Iterator[tuple[Column, int]]:
    for column in table.columns:
        found = {value for value in {*column.texts, True, False} if test(column, value)}
        if column.kind != "list" and (found - {True, False} or (found and column.kind == "flag")):
            yield from ((column, row) for row, value in enumerate(column.values) if value in found)


def _listed(panel: Panel, title: re.Pattern[str]) -> Iterator[str]:
    for table in panel.tables:
        # A tracker's issues are its subject, not its troubles.
        tracked = table.title.endswith("issues") and len(table.columns) > 2
        if title.search(table.title) and not table.is_record and not tracked:
            yield from map(table.name, range(table.size))


def troubles(panel: Panel) -> list[str]:
    """Problems, and milder things that bring no tip but belong in an answer: warnings, delays, shortages."""
    problems = [problem.message for problem in panel.widget.problems]
    known = " ".join(problems).lower()
    milder = (
        fact(table, column, row)
        for table in panel.tables
        if not _WARNING.search(table.title)
        for column, row in _cells(table, _is_worrying)
        if not (known and (table.name(row) or str(column.values[row])).lower() in known)
    )
    return list(dict.fromkeys(islice(chain(problems, _listed(panel, _WARNING), milder), MAX_PROBLEMS)))


def _is_unsaved(column: Column, value: Any) -> bool:
    heading = column.heading
    if not isinstance(value, bool):
        return "status" in column.classes and bool(_UNSAVED.search(value.lower()) or _EDITED.fullmatch(value))
    if heading.endswith("saved") and "unsaved" not in heading:
        return not value
    return value and bool(_UNSAVED.search(heading) or _EDITED.fullmatch(heading))


def unsaved(panel: Panel) -> list[str]:
    flagged = (
        table.name(row) or panel.widget.label
        for table in panel.tables
        for _, row in _cells(table, _is_unsaved)
    )
    counted = (
        f"{column.sample} in {panel.widget.label}"
        for table in panel.tables
        for column in table.columns
        if table.is_record and column.kind != "flag" and column.sample and _UNSAVED.search(column.heading)
    )
    return list(dict.fromkeys(chain(_listed(panel, _UNSAVED), flagged, counted)))


def _gather(
    asked: Cover, find: Callable[[Panel], list[str]], panels: dict[Panel, Cover], matcher: Matcher
) -> tuple[float, list[str], list[str]]:
    """The findings that best fit the rest of the question, or all if it says no more, and their widgets."""
    scored = []
    for panel, nearby in panels.items():
        about = merge(matcher.cover(*panel.labels), scaled(nearby, 0.6)) | asked
        names = matcher.cover(
            *(name for table in panel.tables if table.key and not table.is_record for name in table.key.texts)
        )
        general = matcher.cover(*panel.headings) | asked
        named = {term for term, strength in names.items() if strength > 0.8 and term not in general}
        scored.append((matcher.score(about, nearby) - 0.2, "", ""))
        for finding in find(panel):
            # One provider's problem is no answer to a question about another.
            if named <= (own := matcher.cover(finding)).keys():
                score = matcher.score(merge(about, own) | asked, nearby, selects=bool(asked))
                scored.append((score, finding, panel.widget.instance))
    best = max(score for score, _, _ in scored)
    kept = [(finding, instance) for score, finding, instance in scored if score > best - 0.15 and finding]
    return best, [finding.rstrip(".") for finding, _ in kept], list(dict.fromkeys(each for _, each in kept))


def _problems(findings: list[str]) -> str:
    if len(findings) >= MAX_PROBLEMS:
        return f"there are at least {MAX_PROBLEMS} problems, starting with: {clip(findings[0], 180)}"
    return f"{there_are(len(findings), 'problems')}: {series(findings, room=200, comma=';')}"


def _advice(panels: dict[Panel, Cover], findings: list[str]) -> str:
    """What a widget advises, when its problem is the only one."""
    problems = (problem for panel in panels for problem in panel.widget.problems if problem.advice)
    advice = next((each.advice for each in problems if [each.message.rstrip(".")] == findings), "")
    return advice and f"{clip(findings[0], 120)}: {advice}"


def _wrong(panels: dict[Panel, Cover], matcher: Matcher) -> Iterator[Reading]:
    question = matcher.question
    terms = dict(enumerate(question.terms))
    well = {
        at: 0.9
        for at, term in terms.items()
        if "good" in lexicon.classes(term.word) | lexicon.hinted(term.word)
    }
    asked = {
        at: 0.9 for at, term in terms.items() if stem(term.word) in lexicon.TROUBLE and term.word != "issued"
    }
    asked |= {at: 0.9 for at in well if terms[at].negated or question.has("everything", "all")}
    thwarted = question.kind == "reason" or (question.has("not") and question.has("can", "will"))
    if asked or thwarted or (well and question.yes_no):
        excusing = {panel: nearby if asked or thwarted else {} for panel, nearby in panels.items()}
        score, findings, instances = _gather(asked or well, troubles, excusing, matcher)
        if findings:
            bonus = 0.3 + 0.35 * question.has("not") if thwarted else 0.05 if asked else -0.3
            advice = _advice(panels, findings) if question.has("fix", "should") else ""
            yield Reading(score + bonus, advice or _problems(findings), instances)
        elif asked:
            yield Reading(score - 0.1, "nothing looks wrong there: I see no problems", [])


def _pending(panels: dict[Panel, Cover], matcher: Matcher) -> Iterator[Reading]:
    question = matcher.question
    roots = {index: stem(term.word) for index, term in enumerate(question.terms) if term.word != "savings"}
    saving = {index: 1.0 for index, root in roots.items() if root in lexicon.UNSAVED}
    edits = {index: 0.8 for index, root in roots.items() if root in _EDITS}
    if (saving or len(edits) > 1) and question.kind in ("", "count"):
        score, findings, instances = _gather(saving | edits, unsaved, panels, matcher)
        if not findings:
            yield Reading(score - 0.2, "there are no unsaved changes: nothing is waiting to be saved", [])
        elif question.kind == "count":
            yield Reading(
                score - 0.2, f"{there_are(len(findings), 'unsaved changes')}: {series(findings)}", instances
            )
        else:
            verb = "are" if len(findings) > 1 or is_plural(findings[0]) else "is"
            yield Reading(
                score + 0.2,
                f"you have unsaved changes: {series(findings, room=170)} {verb} not saved yet",
                instances,
            )


def attention_readings(panels: dict[Panel, Cover], matcher: Matcher) -> Iterator[Reading]:
    """`panels` gives what each widget's words would explain."""
    if panels:
        yield from _wrong(panels, matcher)
        yield from _pending(panels, matcher)
