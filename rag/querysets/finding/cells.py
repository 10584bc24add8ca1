"""From a template's cell to a column, if the cell is no more than stored values in some format."""

from collections.abc import Iterator
from html import unescape
from typing import Any

from django.db.models import BooleanField, QuerySet
from django.template import Context, Node
from django.template.base import TextNode, VariableNode
from django.template.defaulttags import IfNode
from django.templatetags.i18n import TranslateNode
from django.utils.html import strip_tags

from .attributes import Label, Names, Part, of_attribute, plain
from .loops import Cell, variables_in
from .printed import TEXTUAL, Printed, Show, Stored, joined, labelled, quantity

# Filters that print all of a value, and those whose loss `quantity` can measure.
WHOLE = {"default", "default_if_none", "escape", "force_escape", "linebreaksbr", "urlize"}
FORMATS = WHOLE | {"floatformat", "intcomma", "localize", "unlocalize", "date"}


def _expressions(cell: Cell) -> Iterator[Any]:
    """None for a tag, which could print anything."""
    for piece in cell:
        for node in piece.get_nodes_by_type(Node) if isinstance(piece, Node) else ():
            if isinstance(node, VariableNode | TranslateNode):
                yield node.filter_expression
            elif isinstance(node, IfNode):
                yield from (test for test, _ in node.conditions_nodelists if test is not None)
            elif not isinstance(node, TextNode):
                yield None


def _uses_only(cell: Cell, filters: set[str]) -> bool:
    nodes = [piece for piece in cell if isinstance(piece, Node)]
    return all(
        isinstance(node, VariableNode)
        and all(
            function.__name__ in filters and function.__module__.startswith("django.")
            for function, _ in node.filter_expression.filters
        )
        for node in nodes
    )


def _shower(cell: Cell, uses: dict[Names, Part], context: Context) -> Show:
    """Renders the cell for a row that has nothing but the one value."""

    def show(value: object) -> str:
        values: dict[str, Any] = {}
        for names, part in uses.items():
            holder = values
            for name in names[:-1]:
                holder = holder.setdefault(name, {})
            holder[names[-1]] = part.of(value) if isinstance(part, Label) else value
        with context.push(values):
            pieces = [p if isinstance(p, str) else unescape(strip_tags(p.render(context))) for p in cell]
        return " ".join("".join(pieces).split())

    return show


def _of_one_field(cell: Cell, uses: dict[Names, Part], source: Stored, context: Context) -> Printed | None:
    show = _shower(cell, uses, context)
    is_label = any(isinstance(part, Label) for part in uses.values())
    if isinstance(source.field, BooleanField) and not is_label and not show(True) and not show(False):
        # Icons, which the browser reads as a flag.
        has_icons = any(isinstance(piece, IfNode) for piece in cell)
        return labelled(source, bool) if has_icons else None
    if is_label or isinstance(source.field, BooleanField):
        return labelled(source, show, keeps_others=is_label and show("?!") == "?!")
    if not isinstance(source.field, TEXTUAL):
        return quantity(source, show) if _uses_only(cell, FORMATS) else None
    if _uses_only(cell, WHOLE) and show("a b") == "a b":
        return joined([source], blank=str(show("")))
    return labelled(source, show) if source.options else None


def _strung_together(cell: Cell, row: str, rows: QuerySet) -> Printed | None:
    parts: list[Part] = []
    for piece in cell:
        if isinstance(piece, str):
            parts.append(piece)
            continue
        names = getattr(piece, "filter_expression").var.lookups  # noqa: B009
        if names[0] != row or (own := of_attribute(rows, names[1:])) is None:
            return None
        parts += own
    # A template prints "None" for what is missing, where SQL would print nothing.
    return None if any(isinstance(part, Stored) and part.optional for part in parts) else joined(plain(parts))


def column_of(cell: Cell, row: str, rows: QuerySet, context: Context) -> Printed | None:
    """`row` is the loop's variable."""
    expressions = list(_expressions(cell))
    used = {tuple(each.lookups or ()) for expression in expressions for each in variables_in(expression)}
    if None in expressions or not used or any(names[0] != row for names in used):
        return None
    found = {names: of_attribute(rows, names[1:]) or [] for names in used}
    uses = {names: parts[0] for names, parts in found.items() if len(parts) == 1}
    sources = {part.source if isinstance(part, Label) else part for part in uses.values()}
    overlap = any(one != other and one == other[: len(one)] for one in used for other in used)
    if len(uses) == len(used) and len(sources) == 1 and not overlap:
        (source,) = sources
        if isinstance(source, Stored) and (column := _of_one_field(cell, uses, source, context)):
            return column
    variables = [piece for piece in cell if isinstance(piece, VariableNode)]
    is_bare = _uses_only(cell, set()) and all(any(variables_in(v.filter_expression)) for v in variables)
    return _strung_together(cell, row, rows) if is_bare else None
