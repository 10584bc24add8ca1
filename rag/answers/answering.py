"""Choosing the best reading of a question, or abstaining."""

from collections.abc import Iterable, Iterator
from functools import partial
from itertools import chain

from samepage_core.redaction import MASK
from uistate.screen import Screen

from .attention import attention_readings
from .layout import layout_readings, layout_words
from .lexicon import tokens
from .matching import RELATED, Cover, Matcher, merge, scaled
from .question import NOUN, parse
from .ranking import TIE, best_query
from .readings import Answer, Reading
from .replies import reply
from .sentences import finish
from .tables import Panel, Table

THRESHOLD = 0.3
MAX_QUERIED = 16

_OVERVIEW = ("how", "about", "summary", "summarise", "summarize", "describe", "overview", "status")


def _words(texts: Iterable[str]) -> list[str]:
    return list(dict.fromkeys(chain.from_iterable(map(tokens, dict.fromkeys(texts)))))


def _overview(panel: Panel, matcher: Matcher) -> Iterator[Reading]:
    """The summary, if the question is about the whole widget or its author's summary has all the words."""
    question, widget = matcher.question, panel.widget
    label, stated = matcher.cover(widget.label, widget.widget_type), matcher.cover(widget.summary)
    if label and not question.kind:
        # In "the chess game", the summary's own word for the widget is part of its name.
        terms = question.terms
        phrases = {terms[at].phrase for at in label if question.has("about")}
        name = label | {at: 1.0 for at in stated if terms[at].phrase in phrases and terms[at].need <= NOUN}
        asked = {index: 0.5 for index, term in enumerate(terms) if term.word in _OVERVIEW}
        score = matcher.score(merge(scaled(name, 0.8), asked), {}) - 0.05 - 0.3 * question.yes_no
        score += 0.45 * question.has("about", "overview", "describe", "happening")
        yield Reading(score, widget.summary, [widget.instance])
    # A default summary only repeats the state, which the tables have already searched.
    news = stated.keys() - matcher.cover(*panel.headings, *panel.values).keys()
    covered = merge(stated, label)
    complete = all(covered.get(index, 0) > RELATED for index, term in enumerate(question.terms) if term.need)
    if complete and news and matcher.gain(stated) > 0.5:
        yield Reading(THRESHOLD, widget.summary, [widget.instance])


def _absence(table: Table, matcher: Matcher, nearby: Cover) -> Iterator[Reading]:
    """For "is there milk in my cart?", when the whole list is in view and nothing in it is milk."""
    question = matcher.question
    if table.is_record or table.total > table.size or not question.yes_no or not question.has("in", "on"):
        return
    place = matcher.cover(table.title, table.widget.label)
    unknown = [index for index, term in enumerate(question.terms) if term.need and index not in nearby]
    if unknown and place and max(place.values()) > 0.6 and unknown[-1] < min(place):
        thing = " ".join(question.terms[index].word for index in unknown)
        text = f"no, “{thing}” is not among the {table.title}"
        yield Reading(matcher.gain(place) + 0.4, text, [table.widget.instance])


def readings(text: str, screen: Screen, by_meaning: bool = True) -> Iterator[Reading]:
    panels = [
        Panel(widget) for widget in sorted(screen.widgets, key=lambda each: (each.frame, not each.visible))
    ]
    headings = _words(heading for panel in panels for heading in panel.headings)
    summaries = [widget.summary for widget in screen.widgets]
    values = _words(chain(*(panel.values for panel in panels), summaries, layout_words(screen)))
    question = parse(text, dict.fromkeys([*headings, *values]).keys())
    matcher = Matcher(question, headings, values, by_meaning)
    nearby = {panel: matcher.cover(*panel.headings, *panel.values) for panel in panels}
    yield from layout_readings(screen, matcher)
    for panel in sorted(panels, key=lambda panel: -matcher.gain(nearby[panel]))[:MAX_QUERIED]:
        for table in panel.tables:
            best = best_query(table, matcher, nearby[panel])
            yield Reading(
                best.score, partial(reply, question, best), [panel.widget.instance], is_fact=bool(best.column)
            )
            yield from _absence(table, matcher, nearby[panel])
        yield from _overview(panel, matcher)
    yield from attention_readings(nearby, matcher)


def answer(question: str, screen: Screen, by_meaning: bool = True) -> Answer:
    """Without `by_meaning`, words match by stem and word class alone, and no model is needed."""
    ranked = sorted(readings(question, screen, by_meaning), key=lambda reading: -reading.score)
    if not ranked or ranked[0].score < THRESHOLD:
        return Answer()
    best, *others = ranked
    text, widgets = best.text(), best.widgets
    if not text or text.endswith(f" is {MASK}"):
        return Answer()
    # Two short facts that fit equally well are both stated, since picking one would be a guess.
    for rival in others[:1]:
        if best.is_fact and rival.is_fact and rival.score > best.score - TIE:
            also = rival.text()
            if also not in ("", text) and MASK not in also and len(text + also) < 140:
                text, widgets = f"{text}; {also}", list(dict.fromkeys(widgets + rival.widgets))
    return Answer(finish(text), best.source, widgets, round(best.score / (best.score + 0.5), 2))
