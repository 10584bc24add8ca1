"""Questions that a person might ask of a screen."""

from collections.abc import Iterator
from itertools import chain, zip_longest

from uistate.page import page_of
from uistate.screen import Screen

from ..tables.clock import Clock
from ..tables.phrases import is_plural, singular
from ..tables.queries import Filter, Pick, Query
from ..tables.reading import tables_of
from ..tables.tables import Table


def _of_list(table: Table) -> Iterator[tuple[str, Query]]:
    names = Query(table.id, "show", table.key.name)
    for column in table.columns.values():
        states = [text for text in column.texts if text.replace(" ", "").isalpha()]
        if column.is_status and len(states) > 1:
            rarest = min(states, key=column.texts.__getitem__)
            where = (Filter(column.name, "is", (rarest,)),)
            yield f"Which {table.title} are {rarest.lower()}?", names._replace(where=where)
    for column in table.columns.values():
        if column.kind == "number" and column is not table.key and not column.heading.endswith("id"):
            text = f"Which {singular(table.title)} has the highest {column.heading}?"
            yield text, names._replace(pick=Pick("highest", column.name))
    yield f"How many {table.title} are there?", Query(table.id, "count")


def _of_screen(screen: Screen) -> Iterator[str]:
    if any(widget.problems for widget in screen.widgets):
        yield "What is wrong?"
    if screen.ui_context and screen.ui_context.workspace:
        yield "Which notes are open?"
    elif screen.ui_context and screen.ui_context.dashboard and screen.ui_context.dashboard.open_drawer:
        yield "What's open on the right?"


def suggested_queries(tables: list[Table]) -> dict[str, Query]:
    """By their questions, which need no scorer to tell what they mean."""
    lists = [table for table in tables if table.size > 1 and table.instance and is_plural(table.title)]
    queries: dict[str, Query] = {}
    for table in lists:
        for question, query in _of_list(table) if not table.id.endswith("[]") and not table.cues else ():
            queries.setdefault(question, query)
    return queries


def suggest(screen: Screen, limit: int = 3) -> list[str]:
    """One for each widget in view before a second for any. It loads no model."""
    tables, by_widget = tables_of(screen, Clock.of(screen)), []
    for widget in screen.widgets:
        own = suggested_queries([table for table in tables if table.instance == widget.instance])
        if page_of(widget):
            by_widget.append([*own, "What is on this page?"])
        elif widget.visible and not widget.frame:
            by_widget.append([*own, f"Tell me about {widget.label}"])
    questions = chain(_of_screen(screen), filter(None, chain.from_iterable(zip_longest(*by_widget))))
    return list(dict.fromkeys(questions))[:limit]
