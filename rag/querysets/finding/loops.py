"""The cells of the table row that a template's loop prints."""

import re
from collections.abc import Iterator
from html.parser import HTMLParser
from typing import Any

from django.template import Context, Node, NodeList
from django.template.base import FilterExpression, TextNode, Variable, VariableNode
from django.template.defaulttags import CommentNode, IfNode, LoadNode, SpacelessNode
from django.template.loader_tags import IncludeNode

from .templates import MAX_DEPTH, branch_taken, included

Cell = list[str | Node]

_CONCEALING = re.compile(
    r"data-sp-private|(?<!aria-)(?<!overflow-)\bhidden\b|\bd-none\b|sr-only|invisible|display: ?none|<!--",
    re.IGNORECASE,
)
# A class that only some rows get may hide them, unless it is known to be for looks.
_LOOKS = re.compile(
    r"(?:bg|text|table|badge|label|tag|status|priority|row|fw|fa|bi|btn|border|alert)(?:[-_\d].*)?|class|odd|even"
    r"|danger|warning|success|info|primary|secondary|muted|active|selected|highlight|overdue|late|error|bold"
)
_ROW = re.compile(r"</?(?:tr|tbody|table)\b", re.I)
_CELL = re.compile(r"<t[dh]\b", re.I)
# Stands for a node in the row's markup. It is a private-use character, which no template has.
_MARK = "\ue000"
_MARKED = re.compile(rf"{_MARK}(\d+){_MARK}")
_VOID = ("br", "img", "input", "hr", "wbr")
_WORDLESS = ("script", "style", "template", "button", "select", "textarea", "svg")


def variables_in(expression: Any) -> Iterator[Variable]:
    """Of a condition or of a variable with its filters."""
    if isinstance(expression, FilterExpression):
        arguments = [argument for _, given in expression.filters for _, argument in given]
        found = [expression.var, *arguments]
        yield from (each for each in found if isinstance(each, Variable) and each.lookups)
    elif expression is not None:
        for part in ("value", "first", "second"):
            yield from variables_in(getattr(expression, part, None))


def _markup_in(node: Node) -> str:
    texts: list[Any] = node.get_nodes_by_type(TextNode)
    return "".join(text.s for text in texts)


def _only_sets_looks(node: Node) -> bool:
    for each in node.get_nodes_by_type(Node):
        if isinstance(each, IfNode):
            continue
        source = each.token.contents if each.token else ""
        texts = [source] if isinstance(each, TextNode) else re.findall(r"[\"'](.*?)[\"']", source)
        if not texts or (isinstance(each, VariableNode) and "|yesno:" not in source):
            return False
        if not all(map(_LOOKS.fullmatch, re.findall(r"[\w-]+", " ".join(texts)))):
            return False
    return True


class _Row(HTMLParser):
    """What is visible of each cell. One that may conceal something has nothing."""

    def __init__(self, nodes: list[Node]) -> None:
        super().__init__()
        self.nodes = nodes
        self.cells: list[Cell] = []
        self.open: list[str] = []
        self.rows = 0
        self.is_plain = True
        self.concealed: set[int] = set()

    def spelt_out(self, markup: str) -> str:
        return _MARKED.sub(lambda found: _markup_in(self.nodes[int(found[1])]), markup)

    def may_conceal(self, attrs: list[tuple[str, str | None]]) -> bool:
        """By what a variable or a tag puts among the attributes, as "badge-{{ status }}" cannot."""
        looks = [value or "" for name, value in attrs if name in ("class", "style")]
        pieces = [_MARKED.split(word) for word in " ".join([*dict(attrs), *looks]).split()]
        places = [place for start, *rest in pieces if not _LOOKS.fullmatch(start) for place in rest[::2]]
        varies = not all(_only_sets_looks(self.nodes[int(place)]) for place in places)
        return varies or bool(_CONCEALING.search(self.spelt_out(self.get_starttag_text() or "")))

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        conceals = self.may_conceal(attrs)
        if tag == "tr":
            self.rows += 1
            self.is_plain &= not conceals
        elif tag in ("td", "th"):
            self.cells.append([])
            self.open = [tag]
        elif tag == "br":
            self.handle_data(" ")
        elif self.open and tag not in _VOID:
            self.open.append(tag)
        if conceals and self.open and tag != "input":
            self.concealed.add(len(self.cells) - 1)

    def handle_endtag(self, tag: str) -> None:
        while tag in self.open:
            self.open.pop()

    def handle_data(self, data: str) -> None:
        pieces = enumerate(_MARKED.split(data))
        cell: Cell = [self.nodes[int(piece)] if place % 2 else piece for place, piece in pieces]
        markup = "".join(_markup_in(piece) for piece in cell if isinstance(piece, Node))
        if not self.open:
            # A row that is printed only sometimes may be one that this user must not count.
            self.is_plain &= not _ROW.search(markup)
        elif _CONCEALING.search(markup) or _CELL.search(markup):
            self.concealed.add(len(self.cells) - 1)
        elif not set(self.open) & set(_WORDLESS):
            self.cells[-1] += cell


def _is_the_same_for_all(node: IfNode, loop: Any, context: Context) -> bool:
    """As `{% if perms.shop.view_cost %}` is. A name that a tag in the loop assigns is not."""
    assigned = {"forloop", *loop.loopvars}
    for each in loop.nodelist_loop.get_nodes_by_type(Node):
        assigned |= {value for value in vars(each).values() if isinstance(value, str)}
    conditions = [condition for condition, _ in node.conditions_nodelists]
    names = {str(each).partition(".")[0] for condition in conditions for each in variables_in(condition)}
    return not names & assigned and all(name in context for name in names)


def _flattened(nodes: NodeList, loop: Any, context: Context, depth: int = 0) -> Iterator[Node]:
    for node in nodes:
        inner = None
        if isinstance(node, IfNode) and _is_the_same_for_all(node, loop, context):
            inner = branch_taken(node, context)
        elif isinstance(node, SpacelessNode):
            inner = node.nodelist
        elif isinstance(node, IncludeNode) and not (node.extra_context or node.isolated_context):
            template = included(node, context)
            inner = template.nodelist if template else None
        if inner is not None and depth < MAX_DEPTH:
            yield from _flattened(inner, loop, context, depth + 1)
        elif not isinstance(node, CommentNode | LoadNode):
            yield node


def cells_of(loop: Any, context: Context) -> list[Cell] | None:
    """Each as its texts and nodes. None unless the loop prints one table row for every item."""
    if loop.is_reversed or len(loop.loopvars) != 1:
        return None
    nodes = list(_flattened(loop.nodelist_loop, loop, context))
    row = _Row(nodes)
    row.feed("".join(n.s if isinstance(n, TextNode) else f"{_MARK}{at}{_MARK}" for at, n in enumerate(nodes)))
    row.close()
    if row.rows != 1 or not row.is_plain:
        return None
    return [cell for place, cell in enumerate(row.cells) if place not in row.concealed]
