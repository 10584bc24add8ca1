"""What is wrong and what is unsaved: the questions that look across all widgets."""

import re
from collections.abc import Iterator
from typing import Any

from uistate.screen import SeenWidget

from . import lexicon
from .lexicon import stem
from .matching import Cover, Matcher, merge, scaled
from .readings import Reading
from .sentences import fact, plain, series
from .tables import Table

_UNSAVED = re.compile(
    r"\b(?:unsaved|dirty|uncommitted|unapplied|unpublished|pending (?:change|edit|key|save)s?"
    r"|(?:changed|modified|edited) \w+s|has changes)\b|^(?:is )?(?:modified|edited|changed)$|^not saved$"
)
_WARNING = re.compile(r"\b(?:warning|alert|issue|blocker|fault|alarm)s?$")


def _asks_trouble(matcher: Matcher) -> Cover:
    question = matcher.question
    cover = {}
    for index, term in enumerate(question.terms):
        good = "good" in lexicon.classes(term.word) | lexicon.hinted(term.word) and term.word != "up"
        if stem(term.word) in lexicon.TROUBLE or (
            good and (term.negated or question.has("everything", "all"))
        ):
            cover[index] = 0.9
    return cover


def _troubles(widget: SeenWidget, tables: list[Table]) -> list[str]:
    warnings = [
        table.name(row)
        for table in tables
        if _WARNING.search(table.title)
        and not table.is_record
        and (len(table.columns) == 1 or not table.title.endswith("issues"))
        for row in range(min(table.size, 20))
    ]
    warnings += [
        column.sample
        for table in tables
        for column in table.columns
        if table.is_record and _WARNING.search(column.heading) and column.kind == "text" and column.sample
    ]
    return list(dict.fromkeys([*(problem.message for problem in widget.problems), *warnings]))


def _is_unsaved(heading: str, value: Any) -> bool:
    if heading.endswith("saved") and "unsaved" not in heading:
        return value is False
    if isinstance(value, str) and re.search(r"status|state", heading):
        return bool(_UNSAVED.search(value.lower()))
    return bool(value) and bool(_UNSAVED.search(heading))


def unsaved(tables: list[Table]) -> list[str]:
    lists = [table for table in tables if not table.is_record and _UNSAVED.search(table.title)]
    found = [plain(table.name(row)) for table in lists for row in range(table.size)]
    flagged = [
        table.name(row) or (table.widget.label if value in (True, False) else fact(table, column, row))
        for table in tables
        for column in table.columns
        if re.search(r"saved|stat[eu]", column.heading) or _UNSAVED.search(column.heading)
        for row, value in enumerate(column.values)
        if _is_unsaved(column.heading, value)
    ]
    return list(dict.fromkeys(found + flagged))


def _gather(
    asked: Cover, findings: list[tuple[SeenWidget, list[str], Cover]], matcher: Matcher
) -> tuple[float, list[str], list[str]]:
    """The findings that best fit the rest of the question, or all of them if it says no more."""
    scored = []
    for widget, messages, nearby in findings:
        label = matcher.cover(widget.label, widget.widget_type)
        for message in messages or [""]:
            cover = merge(label, matcher.cover(message), scaled(nearby, 0.6)) | asked
            scored.append(
                (
                    matcher.score(cover, nearby, selects=bool(asked and message)) - 0.2 * (not message),
                    message,
                    widget.instance,
                )
            )
    best = max(score for score, _, _ in scored)
    kept = [(message, instance) for score, message, instance in scored if score > best - 0.15 and message]
    return best, [message for message, _ in kept], list(dict.fromkeys(instance for _, instance in kept))


def attention_readings(
    widgets: list[tuple[SeenWidget, list[Table], Cover]], matcher: Matcher
) -> Iterator[Reading]:
    question = matcher.question
    trouble = _asks_trouble(matcher)
    thwarted = question.kind == "reason" or (question.has("not") and question.has("can", "will"))
    if widgets and (trouble or thwarted):
        findings = [(widget, _troubles(widget, tables), nearby) for widget, tables, nearby in widgets]
        score, messages, instances = _gather(trouble, findings, matcher)
        if messages:
            count = (
                f"there are {len(messages)} problems"
                if len(messages) > 1
                else "there is 1 problem"
                if question.kind == "count"
                else "there is a problem"
            )
            text = f"{count}: {series([message.rstrip('.') for message in messages], room=200, comma=';')}"
            yield Reading(score + (0.3 + 0.35 * question.has("not") if thwarted else 0.05), text, instances)
        elif trouble:
            yield Reading(score - 0.1, "I see no problems there: nothing is failing", [])
    saving = {
        index: 1.0
        for index, term in enumerate(question.terms)
        if stem(term.word) in lexicon.UNSAVED and term.word != "savings"
    }
    edits = {index: 0.8 for index, term in enumerate(question.terms) if stem(term.word) in _EDITS}
    if widgets and (saving or len(edits) > 1) and question.kind not in ("time", "amount", "place", "person"):
        findings = [(widget, unsaved(tables), nearby) for widget, tables, nearby in widgets]
        score, names, instances = _gather(saving | edits, findings, matcher)
        count = f"{len(names)} unsaved: " if question.kind == "count" else "not saved yet: "
        text = (
            f"you have unsaved changes, {count}{series(names)}"
            if names
            else "there are no unsaved changes: nothing is waiting to be saved"
        )
        yield Reading(score + (0.2 if names else -0.2), text, instances)


_EDITS = lexicon.stems("change edit pending forget forgot work apply lose close")
