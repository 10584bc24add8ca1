"""Which of the columns that the server prints are those that the browser read.

The server's side decides what can be queried. The browser's can only leave columns out, and name them.
"""

from collections import Counter
from collections.abc import Mapping
from itertools import product
from typing import NamedTuple

from uistate.wording import words

from ..tables.cells import Cell
from ..tables.tables import Column, Table

# Rows may have changed since the page was loaded.
AGREEMENT = 0.8
FEWEST_PAIRED = 3


class Match(NamedTuple):
    # By the name of a column in the browser, that of the server's.
    columns: dict[str, str]
    # By the place of a row on the server's page, its place in the browser.
    rows: dict[int, int]


def _places(column: Column) -> dict[str, int]:
    """Of the texts that come once."""
    return {cell.text: row for row, cell in enumerate(column.cells) if column.texts[cell.text] == 1}


def _paired_rows(seen: Column, printed: Column) -> dict[int, int]:
    on_screen = _places(seen)
    return {row: on_screen[text] for text, row in _places(printed).items() if text in on_screen}


def _agree(seen: Cell, printed: Cell) -> bool:
    if seen.text.casefold() == printed.text.casefold():
        return True
    if not printed.text:
        return seen.text == "None" or printed.number == 0
    if seen.text.endswith("…"):
        return printed.text.startswith(seen.text[:-1].rstrip())
    return seen.kind == printed.kind != "coded" and seen.number is not None and seen.number == printed.number


def _best(scores: Mapping[tuple[str, str], float], side: int, name: str) -> list[tuple[str, str]]:
    own = {pair: score for pair, score in scores.items() if pair[side] == name}
    return [pair for pair, score in own.items() if score == max(own.values())]


def match(shown: Table, printed: Mapping[str, Column], headings: Mapping[str, str]) -> Match:
    """By their values, and by their headings where the server knows those."""
    pairs = [
        (name, own)
        for name, own in product(shown.columns, printed)
        if not headings[own] or words(headings[own]).casefold() == words(name).casefold()
    ]
    rows = max((_paired_rows(shown.columns[name], printed[own]) for name, own in pairs), key=len, default={})
    size = max((len(column.cells) for column in printed.values()), default=0)
    is_paired = len(rows) >= max(min(FEWEST_PAIRED, shown.size), 1)
    compared = rows if is_paired else {row: row for row in range(min(size, shown.size))}
    scores = {}
    for name, own in pairs:
        seen, cells = shown.columns[name].cells, printed[own].cells
        share = sum(_agree(seen[at], cells[row]) for row, at in compared.items()) / max(len(compared), 1)
        # A style sheet may blank the cells of some rows.
        if is_paired and any(cells[row].text and not seen[at].text for row, at in rows.items()):
            continue
        if share >= AGREEMENT or (headings[own] and not is_paired):
            scores[name, own] = share
    # Columns with equal values go by their order, unless one side has more of them.
    columns, taken = {}, Counter[str]()
    for name in shown.columns:
        fitting = [own for _, own in _best(scores, 0, name)]
        rivals = _best(scores, 1, fitting[0]) if fitting else []
        if len(rivals) == len(fitting) and (name, *fitting[:1]) in rivals:
            columns[name] = fitting[taken[fitting[0]]]
            taken[fitting[0]] += 1
    return Match(columns, rows if is_paired else {})
