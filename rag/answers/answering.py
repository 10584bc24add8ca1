"""Choosing the best reading of a question, or abstaining."""

from collections.abc import Iterator
from functools import partial

from uistate.redaction import MASK
from uistate.screen import Screen, SeenWidget
from uistate.wording import describe

from .attention import attention_readings
from .layout import layout_readings, layout_words
from .lexicon import tokens
from .matching import Cover, Matcher, merge, scaled
from .question import parse
from .ranking import TIE, best_query
from .readings import Answer, Reading
from .replies import reply
from .sentences import finish
from .tables import Table, tables_of

THRESHOLD = 0.3


def _headings(widget: SeenWidget, tables: list[Table]) -> list[str]:
    headings = [column.heading for table in tables for column in table.columns]
    return [widget.label, widget.widget_type, *(table.title for table in tables), *headings]


def _values(widget: SeenWidget, tables: list[Table]) -> list[str]:
    values = [text for table in tables for column in table.columns for text in column.texts]
    return [*values, *(problem.message for problem in widget.problems), widget.summary]


def _words(groups: list[list[str]]) -> list[str]:
    return list(dict.fromkeys(word for texts in groups for text in texts for word in tokens(text)))


def _overview(widget: SeenWidget, matcher: Matcher, nearby: Cover) -> Iterator[Reading]:
    label = matcher.cover(widget.label, widget.widget_type)
    question = matcher.question
    if label and not question.kind:
        vague = question.has(
            "how", "about", "summary", "summarise", "summarize", "describe", "overview", "status"
        )
        asked = {index: 0.5 for index, term in enumerate(question.terms) if term.word == "status"}
        score = matcher.score(merge(scaled(label, 0.8), asked), {}) + (0.15 if vague else -0.05)
        yield Reading(score - 0.3 * question.yes_no, widget.summary, [widget.instance])
    stated = matcher.cover(widget.summary)
    complete = all(
        index in stated or index in label for index, term in enumerate(question.terms) if term.need
    )
    if complete and matcher.gain(stated) > 0.5 and widget.summary != describe(widget.label, widget.state):
        yield Reading(THRESHOLD + 0.01, widget.summary, [widget.instance])


def _absence(table: Table, matcher: Matcher, nearby: Cover) -> Iterator[Reading]:
    """ "Is there milk in my cart?", when the whole list is in view and nothing in it is milk."""
    question = matcher.question
    if table.is_record or table.total > table.size or not question.yes_no or not question.has("in", "on"):
        return
    place = matcher.cover(table.title, table.widget.label)
    unknown = [index for index, term in enumerate(question.terms) if term.need and index not in nearby]
    if unknown and place and max(place.values()) > 0.6 and unknown[-1] < min(place):
        thing = " ".join(question.terms[index].word for index in unknown)
        yield Reading(
            matcher.gain(place) + 0.3,
            f"no, “{thing}” is not among the {table.title}",
            [table.widget.instance],
        )


def readings(text: str, screen: Screen, by_meaning: bool = True) -> Iterator[Reading]:
    shown = sorted(screen.widgets, key=lambda widget: (widget.frame, not widget.visible))
    tables = [tables_of(widget) for widget in shown]
    headings = [_headings(*pair) for pair in zip(shown, tables, strict=True)]
    values = [_values(*pair) for pair in zip(shown, tables, strict=True)]
    heading_words, value_words = _words(headings), _words([*values, layout_words(screen)])
    question = parse(text, dict.fromkeys([*heading_words, *value_words]).keys())
    numbers = [term.word for term in question.terms if term.word[0].isdigit()]
    matcher = Matcher(question, heading_words, [*value_words, *numbers, "faulty"], by_meaning)
    nearby = [matcher.cover(*own, *held) for own, held in zip(headings, values, strict=True)]
    yield from layout_readings(screen, matcher)
    for widget, own, near in zip(shown, tables, nearby, strict=True):
        for table in own:
            best = best_query(table, matcher, near)
            yield Reading(best.score, partial(reply, question, best), [widget.instance])
            yield from _absence(table, matcher, near)
        yield from _overview(widget, matcher, near)
    yield from attention_readings(list(zip(shown, tables, nearby, strict=True)), matcher)


def answer(question: str, screen: Screen, by_meaning: bool = True) -> Answer:
    """Without `by_meaning`, words match by stem and word class alone, and no model is needed."""
    ranked = sorted(readings(question, screen, by_meaning), key=lambda reading: -reading.score)
    if not ranked or ranked[0].score < THRESHOLD:
        return Answer()
    best, *others = ranked
    text, widgets = best.text(), best.widgets
    if not text or text.endswith(f" is {MASK}"):
        return Answer()
    # Two facts that fit equally well are both stated, since picking one would be a guess.
    if (
        others
        and (rival := others[0]).score > best.score - TIE / 2
        and callable(best.wording)
        and callable(rival.wording)
    ):
        both = f"{text}; {rival.text()}"
        if rival.text() and MASK not in both and len(both) < 140 and not both.startswith(("yes", "no")):
            text, widgets = both, list(dict.fromkeys(widgets + rival.widgets))
    return Answer(finish(text), best.source, widgets, round(best.score / (best.score + 0.5), 2))
