"""A listed page in a prompt. What is shortest and matters most comes first, because the end may be cut."""

from collections.abc import Iterable, Iterator

from uistate.page import FormField, Grid, Page, Pair, Value

from .text import quote

VALUE_CHARS = 300
MOST_OPTIONS = 12


def _value(value: Value) -> str:
    if isinstance(value, bool):
        return "yes" if value else "no"
    return quote(value if len(value) <= VALUE_CHARS else f"{value[:VALUE_CHARS]}…")


def _values(values: Iterable[Value]) -> str:
    return ", ".join(map(_value, values))


def _pair(pair: Pair) -> str:
    return f"{quote(pair.label)}: {_value(pair.value)}"


def _field(field: FormField) -> str:
    line = f"field {quote(field.name)}: {'withheld' if field.value is None else _value(field.value)}"
    if field.required:
        line += ", required"
    if 0 < len(field.options) <= MOST_OPTIONS and field.kind != "lookup":
        line += f", options {_values(field.options)}"
    return line


def _table(grid: Grid) -> Iterator[str]:
    total = "more" if grid.total is None else grid.total
    yield f"table {quote(grid.title)}, {len(grid.rows)} rows shown of {total}: {_values(grid.headings)}"
    if grid.totals:
        yield f"  totals {_values(grid.totals)}"
    yield from (f"  {_values(row)}" for row in grid.rows)


def page_lines(page: Page) -> Iterator[str]:
    if page.cut:
        yield "The page is too large, and only a part of it was read."
    if page.headings:
        yield f"headings {_values(page.headings[:5])}"
    if page.lead:
        yield f"under the heading {quote(page.lead)}"
    yield from (f"error {quote(error)}" for error in page.errors)
    yield from (f"message {quote(message.text)}" for message in page.messages)
    yield from (f"filter {_pair(pair)}" for pair in page.filters)
    yield from map(_pair, page.paging)
    if page.selected_text:
        yield f"selected text {quote(page.selected_text)}"
    yield from (_pair(pair) for details in page.details for pair in details.pairs)
    yield from map(_field, page.entries)
    for grid in sorted(page.tables, key=lambda grid: len(grid.rows)):
        yield from _table(grid)
