"""Questions worth asking about a screen."""

from collections.abc import Iterator
from itertools import chain, islice, zip_longest

from uistate.screen import Screen, SeenWidget

from .answering import answer
from .attention import unsaved
from .lexicon import FUNCTION_WORDS
from .sentences import attribute, is_plural, singular
from .tables import Column, Panel

MAX_WIDGETS = 6
MAX_TRIED = 8


def _is_figure(column: Column) -> bool:
    """Out of their widget, other headings make poor questions: "What is the view?"."""
    last = attribute(column).rpartition(" ")[2]
    awkward = last in FUNCTION_WORDS | {"", "id", "type", "name", "version", "currency", "left"}
    return column.kind in ("number", "time") and not (awkward or is_plural(last) or last.endswith("ed"))


def _about(widget: SeenWidget) -> Iterator[str]:
    panel = Panel(widget)
    if unsaved(panel):
        yield "What is unsaved?"
    for table in sorted(panel.tables, key=lambda table: table.is_record):
        figures = [column for column in table.columns if _is_figure(column) and column is not table.key]
        if table.is_record and not table.title:
            yield from (f"What is the {attribute(column)}?" for column in figures if column.sample)
        elif table.size > 1 and is_plural(table.title) and not table.is_map:
            for column in [
                column for column in figures if column.kind == "number" and len(column.magnitudes) > 1
            ][:1]:
                yield f"Which {singular(table.title)} has the highest {attribute(column)}?"
            if singular(table.title) in widget.label.lower():
                yield f"Which {table.title} are there?"
            elif " " in table.title and FUNCTION_WORDS.isdisjoint(table.title.split()):
                yield f"What are the {table.title}?"
    if panel.values:
        yield f"Tell me about {widget.label}"


def _candidates(screen: Screen, widgets: list[SeenWidget]) -> Iterator[tuple[str, str]]:
    """Each question with the widget that its answer must come from, if any."""
    if any(widget.problems for widget in widgets):
        yield "What is wrong?", ""
    context = screen.ui_context
    if context and context.workspace and context.workspace.open_notes:
        yield "What note am I in?", ""
        yield "Which notes are open?", ""
    if context and context.dashboard and context.dashboard.open_drawer:
        yield "What is open on the right?", ""
    each = [[(text, widget.instance) for text in islice(_about(widget), 2)] for widget in widgets]
    yield from filter(None, chain.from_iterable(zip_longest(*each)))
    yield "What is on my screen?", ""


def suggest(screen: Screen, limit: int = 3) -> list[str]:
    """Each is tried first. No embedding model is needed, so the web process may call this."""
    shown = [widget for widget in screen.widgets if widget.visible and not widget.frame]
    widgets = sorted(shown, key=lambda widget: not widget.problems)[:MAX_WIDGETS]
    screen = screen.model_copy(update={"widgets": widgets})
    answered = (
        question
        for question, instance in islice(dict(_candidates(screen, widgets)).items(), MAX_TRIED + limit)
        if (found := answer(question, screen, by_meaning=False)).source != "none"
        and (not instance or instance in found.widgets)
    )
    return list(islice(answered, limit))
