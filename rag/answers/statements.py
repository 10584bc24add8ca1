"""What can be said without a query: the layout, problems, unsaved work and each widget's summary."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import chain, islice
from typing import Literal

from samepage_core.english import failure
from uistate.bundle import DashboardLayout, WorkspaceLayout
from uistate.page import KIND as PAGE
from uistate.page import Page, page_of, page_on
from uistate.screen import Screen, SeenWidget
from uistate.wording import words

from ..tables.cells import Cell
from ..tables.pages import heading_of, outline, subject_of
from ..tables.phrases import clip, fact, name, series
from ..tables.tables import Column, Table

Source = Literal["uiState", "uiContext", "none"]

MAX_TROUBLES = 20
_SOUND = ("ok", "healthy", "valid", "connected", "online", "reachable")
_WARNINGS = re.compile(r"\b(?:warning|alert|blocker|fault|alarm|conflict)s?$")
_SETBACK = re.compile(
    r"late|delayed|cancell?ed|missing|sold out|low (?:stock|battery|ink)|warning", re.IGNORECASE
)
_UNSAVED = re.compile(
    r"\b(?:unsaved|dirty|uncommitted|unapplied|pending (?:change|edit|key|save)s?"
    r"|(?:changed|modified|edited) fields|has changes)\b"
)


@dataclass(frozen=True)
class Statement:
    """A reading that is not a query. The scorer knows it by its `kind` and by what it is `about`."""

    kind: str
    about: str = ""
    text: str = ""
    source: Source = "uiState"
    widgets: tuple[str, ...] = ()
    values: tuple[str, ...] = field(default=(), compare=False)


def _of_layout(kind: str, text: str, about: str = "", widgets: tuple[str, ...] = ()) -> Statement:
    return Statement(kind, about, text, "uiContext", widgets, (about,) if about else ())


def _dashboard(board: DashboardLayout) -> Iterator[Statement]:
    place = f"you are on the {board.entry_name} dashboard" if board.entry_name else "you are on a dashboard"
    titles = [widget.title for widget in board.visible_widgets]
    more = board.total_visible_widgets - len(titles)
    shown = series([*titles, f"{more} more"] if more else titles) or "no widgets"
    yield _of_layout("place", place, board.entry_name)
    yield _of_layout(
        "screen", f"{place}, which shows {shown}", "", tuple(w.id for w in board.visible_widgets)
    )
    if drawer := board.open_drawer:
        yield _of_layout(
            "drawer", f"{drawer.title} is open in the side drawer", drawer.title, (drawer.panel_id,)
        )
    else:
        yield _of_layout("drawer", "the side drawer is not open")
    if dock := board.floating_dock:
        held = f"holds {series(dock.items)}" if dock.items else "is empty"
        yield _of_layout("dock", f"the dock is {'open' if dock.open else 'not open'}, and {held}")


def _workspace(space: WorkspaceLayout) -> Iterator[Statement]:
    place = (
        f"you are in the {space.workspace_name} workspace"
        if space.workspace_name
        else "you are in a workspace"
    )
    active = next((note.title for note in space.open_notes if note.active), "")
    yield _of_layout("place", place, space.workspace_name)
    yield _of_layout("screen", f"{place}, in the note {active}" if active else f"{place}, with no note open")
    yield _of_layout(
        "active note", f"you are in the note {active}" if active else "no note is active", active
    )
    yield _of_layout("drawer", "the side drawer is not open")


def _page(page: Page, screen: Screen, tables: list[Table]) -> Iterator[Statement]:
    title = (page.details and heading_of(page)) or page.title or screen.path
    place = f"you are on the page “{clip(title, 70)}”"
    shown = series([*outline(page, tables), *(widget.label for widget in screen.widgets if not widget.frame)])
    yield _of_layout("place", place, title)
    whole = f"{place}, which shows {shown}" if shown else place
    yield _of_layout("screen", whole)
    for widget in [widget for widget in screen.widgets if widget.widget_type == PAGE]:
        yield Statement(
            "summary",
            " ".join(filter(None, [subject_of(page), "form" if page.entries else "", "page"])),
            whole,
            "uiState",
            (widget.instance,),
        )


def _layout(screen: Screen, tables: list[Table]) -> Iterator[Statement]:
    context = screen.ui_context
    if page := page_on(screen):
        yield from _page(page, screen, tables)
    elif layout := context and (context.dashboard or context.workspace):
        yield from _dashboard(layout) if isinstance(layout, DashboardLayout) else _workspace(layout)
        if focus := layout.focused_panel:
            yield _of_layout("focus", f"{focus.title} has the focus", focus.title, (focus.panel_id,))


def _is_worrying(table: Table, column: Column, cell: Cell) -> bool:
    heading = column.heading.removeprefix("is ")
    if cell.kind == "flag":
        return not cell.number if heading in _SOUND else bool(cell.number and failure.is_stated(heading))
    if column.kind != "text" or not cell.text or failure.is_denied(words(cell.text)):
        return False
    if column is table.key and not table.is_record:
        return bool(_WARNINGS.search(table.title))
    stated = len(cell.text) < 30 and (failure.is_stated(words(cell.text)) or _SETBACK.fullmatch(cell.text))
    return bool(stated or _WARNINGS.search(heading) or failure.ERROR_FIELD.fullmatch(heading))


def _troubles(widget: SeenWidget, tables: list[Table]) -> list[str]:
    """Its problems, and milder things that bring no tip but belong in an answer."""
    if page := page_of(widget):
        return page.errors[:MAX_TROUBLES]
    known = [problem.message.rstrip(".") for problem in widget.problems]
    told = " ".join(known).lower()
    milder = (
        cell.text if column is table.key and not table.is_record else fact(table, column, row)
        for table in tables
        if table.instance == widget.instance
        for column in table.columns.values()
        for row, cell in enumerate(column.cells)
        if _is_worrying(table, column, cell) and cell.text.lower() not in told
    )
    return [*known, *islice(milder, MAX_TROUBLES)]


def _problems(troubles: dict[str, list[str]], kind: str, where: str = "", advice: str = "") -> Statement:
    """`troubles` are by the widget's instance."""
    messages = tuple(dict.fromkeys(chain(*troubles.values())))
    if not messages:
        return Statement(
            f"no {kind}", where, f"I see no problem {f'in {where}' if where else 'on your screen'}"
        )
    text = (
        f"there is 1 problem: {messages[0]}. {advice}"
        if len(messages) == 1
        else f"there are problems: {series(messages, 210)}"
    )
    troubled = tuple(instance for instance, own in troubles.items() if own)
    return Statement(kind, f"{' '.join(messages)[:200]} {where}", text, "uiState", troubled, messages)


def _unsaved_in(table: Table, column: Column) -> Iterator[str]:
    if column is table.key and _UNSAVED.search(table.title) and not table.is_record:
        yield from column.texts
    saved = column.kind == "flag" and column.heading.removeprefix("is ") == "saved" and table.is_record
    for row, cell in enumerate(column.cells if saved or _UNSAVED.search(column.heading) else ()):
        if cell.number is not None and bool(cell.number) != saved:
            yield table.label if table.is_record else name(table, row)


def statements(screen: Screen, tables: list[Table], widgets: list[SeenWidget]) -> Iterator[Statement]:
    """`widgets` are those that the question may be about."""
    yield from _layout(screen, tables)
    troubles = {widget.instance: _troubles(widget, tables) for widget in screen.widgets}
    advice = {problem.message.rstrip("."): problem.advice for w in screen.widgets for problem in w.problems}
    first = next(chain(*troubles.values()), "")
    page = page_on(screen)
    if page and not first:
        yield Statement("no problems", "", "I see no error message on this page")
    else:
        yield _problems(troubles, "problems", advice=advice.get(first, ""))
    for widget in [widget for widget in widgets if widget.widget_type != PAGE]:
        own = troubles[widget.instance]
        yield Statement("summary", widget.label, widget.summary, "uiState", (widget.instance,))
        yield _problems({widget.instance: own}, "problems of one", widget.label, advice.get("".join(own), ""))
        for message in own[:5] if len(own) > 1 else ():
            text = f"{message}. {advice.get(message, '')}"
            yield Statement("problem", message, text, "uiState", (widget.instance,), (message,))
    unsaved = {
        what: table.instance
        for table in tables
        for column in table.columns.values()
        for what in _unsaved_in(table, column)
    }
    for entry in page.entries if page else ():
        if entry.changed or entry.errors:
            unsaved[entry.name] = ""
    if unsaved:
        text = f"there are unsaved changes: {series(list(unsaved))}"
        yield Statement(
            "unsaved",
            "",
            text,
            "uiState",
            tuple(dict.fromkeys(filter(None, unsaved.values()))),
            tuple(unsaved),
        )
    else:
        yield Statement("no unsaved", "", "I see no unsaved changes")
