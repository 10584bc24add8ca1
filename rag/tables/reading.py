"""From a screen's shared state and layout to its tables."""

import re
from collections.abc import Iterator, Sequence
from itertools import islice

from uistate.page import page_of, page_on
from uistate.screen import Screen, SeenWidget
from uistate.wording import words

from .cells import text_of
from .clock import Clock
from .pages import tables_on
from .tables import Record, Table, ends_in_totals, table_of

MAX_TABLES_PER_WIDGET = 30
SHORTEST_PAGE = 10
# Names that say nothing of what a list holds.
_GENERIC = {"data", "list", "values", "records", "entries", "rows"}
_MONEY = re.compile(r"price|total|cost|amount|balance|fee|tax|due|paid|spent|revenue|budget|salary|discount")
_PAGING = re.compile(r"(?:current |total )?pages?(?: size| count| number)?|per page|offset|showing|shown")
_MORE = re.compile(r"has (?:more|next)(?: \w+)?|(?:is )?truncated|next (?:page|cursor)(?: \w+)?")


def _flattened(record: Record, prefix: str = "") -> dict[str, object]:
    flat: dict[str, object] = {}
    for name, value in record.items():
        if isinstance(value, dict):
            flat |= _flattened(value, f"{prefix}{name} ")
        elif not _holds_objects(value):
            flat[prefix + name] = value
    return flat


def _holds_objects(value: object) -> bool:
    return isinstance(value, list) and any(isinstance(item, dict | list) for item in value)


def _is_list_by_name(value: Record) -> bool:
    first_fields = [next(iter(row), "") if isinstance(row, dict) else None for row in value.values()]
    return len(first_fields) > 1 and len(set(first_fields)) == 1 and None not in first_fields


def _may_count_rows(total: object, table: Table, facts: Record) -> bool:
    """A bare total is as often a sum of money."""
    numeric = [column for column in table.columns.values() if column.kind == "number"]
    if "currency" in facts or any(total == sum(c.number or 0 for c in column.cells) for column in numeric):
        return False
    return table.size >= SHORTEST_PAGE or not any(_MONEY.search(column.heading) for column in numeric)


def _total(table: Table, beside: Record) -> int | None:
    """How long a list is, by what the fields beside it say. None if they say only that there is more."""
    facts = {words(name): value for name, value in beside.items()}
    for name in ("pagination", "paging", "meta", "page", "page info"):
        if isinstance(nested := facts.get(name), dict):
            facts |= {words(name): value for name, value in nested.items()}
    paged = any(_PAGING.fullmatch(name) or _MORE.fullmatch(name) for name in facts)
    lists = [value for value in beside.values() if isinstance(value, list)]
    noun = re.escape(table.title.removesuffix("s"))
    # What names no list speaks of the longest.
    longest = table.size > 0 and table.size + 1 >= max(map(len, lists), default=0)
    if longest:
        last_word = noun.rpartition(" ")[2] if len(lists) == 1 else noun
        noun = f"(?:{noun}|{last_word}|result|row|record|item|match|hit)"
    counting = re.compile(rf"(?:total|num|number of) {noun}e?s?|{noun}e?s? (?:count|total)")
    for name, value in facts.items():
        bare = name in ("total count", "count") or (
            name == "total" and (paged or _may_count_rows(value, table, facts))
        )
        if type(value) is int and value >= table.size and ((bare and longest) or counting.fullmatch(name)):
            return value
    pages = facts.get("total pages") or facts.get("pages") or facts.get("page count")
    more = any(value and _MORE.fullmatch(name) for name, value in facts.items())
    return None if longest and (more or (type(pages) is int and pages > 1)) else table.size


def _listed(path: str, title: str, items: list[object], beside: Record, clock: Clock) -> Iterator[Table]:
    rows = [_flattened(item) if isinstance(item, dict) else {"name": item} for item in items]
    if ends_in_totals(rows):
        yield table_of(f"{path}.totals", "totals", [rows.pop()], clock, is_record=True)
    table = table_of(path, title, rows, clock)
    table.total = _total(table, beside)
    yield table
    # The lists within a list's rows are one table, in which each row names its parent.
    children: dict[str, list[object]] = {}
    for parent, item in zip(table.key.cells, items, strict=False):
        for name, value in item.items() if isinstance(item, dict) else ():
            if _holds_objects(value):
                owner = {title.removesuffix("s"): parent.text}
                children.setdefault(name, []).extend(row | owner for row in value if isinstance(row, dict))
    for name, nested in children.items():
        yield from _listed(f"{path}.{name}", words(name), nested, {}, clock)


def _tables(path: str, title: str, record: Record, label: str, clock: Clock) -> Iterator[Table]:
    plain = {name: value for name, value in record.items() if not isinstance(value, dict | list)}
    if plain:
        yield table_of(path, title, [plain], clock, is_record=True)
    texts = [value for value in plain.values() if isinstance(value, str)]
    alike = not texts or (len(texts) == len(plain) and (title.endswith("s") or len(set(texts)) < len(texts)))
    if title and len(plain) == len(record) > 1 and alike:
        pairs = [{"name": words(name), title: value} for name, value in plain.items()]
        yield table_of(f"{path}[]", f"{title} entries", pairs, clock)
    for name, value in record.items():
        heading = words(name)
        if isinstance(value, dict) and _is_list_by_name(value):
            value = [{"name": key, **row} for key, row in value.items()]
        if isinstance(value, list):
            if heading in _GENERIC:
                heading = label.lower() if label.endswith("s") else "rows"
            yield from _listed(f"{path}.{name}", heading, value, record, clock)
        elif isinstance(value, dict):
            yield from _tables(f"{path}.{name}", heading, value, label, clock)


def _of_widget(widget: SeenWidget, clock: Clock) -> Iterator[Table]:
    if page := page_of(widget):
        yield from tables_on(page, widget.instance, clock)
        return
    currency = widget.state.get("currency")
    for table in islice(
        _tables(widget.instance, "", widget.state, widget.label, clock), MAX_TABLES_PER_WIDGET
    ):
        table.label, table.instance = widget.label, widget.instance
        for name, column in list(table.columns.items()):
            # A frame's ids are the page's own bookkeeping.
            if widget.frame and column.heading.rpartition(" ")[2] == "id" and len(table.columns) > 1:
                del table.columns[name]
            elif currency and column.form == "{}" and _MONEY.search(column.heading):
                column.form = f"{{}} {text_of(currency)[:10]}"
        yield table


def _of_layout(screen: Screen, clock: Clock) -> Iterator[Table]:
    lists: list[tuple[str, Sequence[Record], int]] = []
    if (
        screen.ui_context
        and (board := screen.ui_context.dashboard)
        and (board.total_widgets or not page_on(screen))
    ):
        shown = [{"title": widget.title} for widget in board.visible_widgets]
        lists.append(("visible widgets", shown, board.total_visible_widgets))
        if dock := board.floating_dock:
            lists.append(("dock items", [{"name": item} for item in dock.items], dock.total_items))
    if screen.ui_context and (space := screen.ui_context.workspace):
        notes = [{"title": note.title, "active": note.active} for note in space.open_notes]
        lists.append(("open notes", notes, space.total_open_notes))
    for title, rows, total in lists:
        table = table_of(f":{title}", title, rows, clock)
        table.total, table.source = total, "uiContext"
        yield table


def tables_of(screen: Screen, clock: Clock) -> list[Table]:
    """The layout's, and then the widgets', with those that the user is looking at first."""
    widgets = sorted(screen.widgets, key=lambda widget: (widget.frame, not widget.visible))
    return [*_of_layout(screen, clock), *(table for widget in widgets for table in _of_widget(widget, clock))]
