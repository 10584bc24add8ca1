"""A search state as the rows, table and diagram that the widget draws."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise

from rag.models import Passage
from samepage_core.english import money, text
from samepage_core.users import User
from uistate.wording import words

from ..state import STAGES, SearchState
from ..state.retrieval import Result

EXCERPT_CHARS = 200
LEAD_CHARS = 40
COMPARED_ROWS = 14
CELL_CHARS = 160

NODES = ("start", "cache", *STAGES[:-1], "widen", STAGES[-1])
EDGES = {*pairwise(NODES[:-1]), ("cache", "completion"), ("widen", "execution"), ("results", "completion")}
ROW_HEIGHT = 28
SPINE = 40
BOW = 12
BOW_PER_ROW = 4


@dataclass(frozen=True)
class Row:
    result: Result
    link: str
    price: str
    excerpt: str


@dataclass(frozen=True)
class Step:
    name: str
    y: int
    runs: int
    failed: bool
    milliseconds: float
    percent: float


@dataclass(frozen=True)
class Edge:
    path: str
    taken: bool


def price(result: Result) -> str:
    amount = result.metadata.get("price")
    if amount is None:
        return ""
    return f"{money.spell(amount, result.metadata.get('currency'))}/mo" if amount else "Free"


def _excerpt(body: str, query: str) -> str:
    """The text around the first of the query's words."""
    stems = "|".join(map(re.escape, text.terms(query)))
    found = re.search(rf"\b(?:{stems})", body, re.I) if stems else None
    start = body.rfind(" ", 0, max(found.start() - LEAD_CHARS, 0)) + 1 if found else 0
    excerpt = " ".join(body[start : start + EXCERPT_CHARS].split())
    return f"…{excerpt}" if start else excerpt


def rows(user: User, state: SearchState, results: list[Result]) -> list[Row]:
    """A note's text is in no state, so its excerpt is read here, for its owner's eyes alone."""
    if state.query.context["collection"] != "notes":
        return [_row(result, _plain(result.description)) for result in results]
    own = Passage.objects.filter(user=user, source="notes", key__in=[result.id for result in results])
    bodies = dict(own.values_list("key", "text"))
    query = state.query.original_query
    return [_row(result, _excerpt(bodies[result.id], query)) for result in results if result.id in bodies]


def _row(result: Result, excerpt: str) -> Row:
    link = result.url if result.url and re.match(r"https?://|/(?![/\\])", result.url) else ""
    return Row(result, link, price(result), excerpt)


def _plain(description: str | None) -> str:
    return re.sub(r"\[([^][]+)\]\([^()\s]+\)", r"\1", description or "")


def _cells(result: Result) -> Iterator[tuple[str, str | list[str] | None]]:
    yield "about", _plain(result.description)
    yield "price", price(result)
    for name in ("categories", "deployment", "interface", "features"):
        yield name, result.metadata.get(name)
    for name, value in result.metadata.get("attributes", {}).items():
        if "://" not in str(value):
            yield name, value


def comparison(results: list[Result]) -> list[tuple[str, list[str]]]:
    """A heading and a cell for each result, for whatever any of them states."""
    table: dict[str, list[str]] = {}
    for place, result in enumerate(results):
        for name, value in _cells(result):
            cells = table.setdefault(name, [""] * len(results))
            if value:
                cells[place] = (", ".join(value) if isinstance(value, list) else value)[:CELL_CHARS]
    return [(words(name).capitalize(), cells) for name, cells in table.items() if any(cells)][:COMPARED_ROWS]


def _y(node: str) -> int:
    return NODES.index(node) * ROW_HEIGHT + ROW_HEIGHT // 2


def steps(state: SearchState) -> Iterator[Step]:
    timings = state.metadata.performance.node_timings
    slowest = max(timings.values(), default=0) or 1
    for node in NODES:
        yield Step(
            name=node,
            y=_y(node),
            runs=state.metadata.debug.execution_path.count(node),
            failed=any(error.node == node for error in state.errors),
            milliseconds=timings.get(node, 0),
            percent=round(100 * timings.get(node, 0) / slowest, 1),
        )


def edges(state: SearchState) -> Iterator[Edge]:
    """An edge that passes other nodes bows out: forwards to the left, and backwards to the right."""
    taken = set(pairwise(state.metadata.debug.execution_path))
    for source, target in sorted(EDGES | taken, key=lambda edge: (edge in taken, edge)):
        leap = NODES.index(target) - NODES.index(source)
        bow = SPINE
        if leap > 1:
            bow -= BOW + BOW_PER_ROW * leap
        elif leap < 1:
            bow += 2 * BOW
        path = f"M{SPINE} {_y(source)} C{bow} {_y(source)} {bow} {_y(target)} {SPINE} {_y(target)}"
        yield Edge(path, taken=(source, target) in taken)
