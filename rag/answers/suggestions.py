"""Questions worth asking about a screen."""

from collections.abc import Iterator
from itertools import chain, islice, zip_longest

from uistate.screen import Screen, SeenWidget

from .answering import answer
from .attention import unsaved
from .sentences import attribute
from .tables import tables_of

MAX_WIDGETS = 6
MAX_TRIED = 8


def _about(widget: SeenWidget) -> Iterator[str]:
    tables = tables_of(widget)
    if unsaved(tables):
        yield "What is unsaved?"
    for table in tables:
        if table.is_record and not table.title:
            for column in table.columns:
                if (
                    column.kind != "flag"
                    and column.sample
                    and not column.heading.endswith(("id", "type", "s", "ed"))
                ):
                    yield f"What is the {attribute(column)} in {widget.label}?"
        elif table.size > 1 and table.title.endswith("s"):
            yield f"Which {table.title} are in {widget.label}?"


def _candidates(screen: Screen, widgets: list[SeenWidget]) -> Iterator[tuple[str, str]]:
    """Each question with the widget that its answer must come from, if any."""
    if any(widget.problems for widget in widgets):
        yield "What is wrong?", ""
    context = screen.ui_context
    if context and context.workspace and context.workspace.open_notes:
        yield "What note am I in?", ""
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
