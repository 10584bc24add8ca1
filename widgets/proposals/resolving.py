"""From what a persona asked for to the row that it means, and from that row to an argument."""

import hashlib
import re
from dataclasses import dataclass

import orjson

from samepage_core.english.text import split
from samepage_core.errors import Conflict, NotFound

from .pointers import Pointer
from .rows import Cell, Cells, Row, State, is_key, mentioned, nouns, tables_in

CHANGED = "What this was meant for has changed or is no longer on the screen, so nothing was done. Ask again."
OFFERED = 5

_CHOSEN = re.compile(r"(?:selected|selection|checked|chosen|active|current)\b")


@dataclass(frozen=True)
class Target:
    """A row, known by what does not change when its list is reordered."""

    name: str
    identity: Cells


def target_of(pointer: Pointer, rows: list[Row]) -> Target | None:
    """None unless these are all one row, which an argument can single out."""
    values = {pointer.value_for(row) for row in rows}
    if len(values) != 1 or None in values:
        return None
    row = rows[0]
    keys = [column for column in row.content if is_key(column) or column in pointer.columns]
    return Target(row.name, row.naming | {column: row.cells[column] for column in keys})


def _shown_as(pointer: Pointer, text: str) -> list[Row]:
    if named := [row for row in pointer.rows if row.name.casefold() == text.casefold()]:
        return named
    rows = [mention.row for mention in mentioned(pointer.rows, text)]
    return [row for row in rows if nouns(text) <= nouns(f"id {row.table} {row.content}")]


def find(pointer: Pointer, given: object, question: str) -> Target:
    """`given` is a name, a number as shown, or a key. A number from the user's `question` is never a key."""
    text = str(given).strip()
    rows = pointer.holding(text)
    if text.isdecimal() and text in split(question):
        meant = [mention.row for mention in mentioned(pointer.rows, question)]
        rows = [row for row in rows + _shown_as(pointer, text) if row in meant] or _shown_as(pointer, text)
    elif text.isdecimal() or not rows:
        rows = rows + _shown_as(pointer, text)
    if not rows:
        raise NotFound(f"Nothing on the screen is known as “{text[:100]}”, so nothing was proposed.")
    if target := target_of(pointer, rows):
        return target
    names = " or ".join(list(dict.fromkeys(f"“{row.name}”" for row in rows))[:OFFERED])
    raise Conflict(f"“{text[:100]}” does not single out one row, so nothing was proposed. It fits {names}.")


def value_of(pointer: Pointer, identity: Cells) -> Cell:
    """What names that row now."""
    rows = [row for row in pointer.rows if identity.items() <= row.cells.items()]
    values = [pointer.value_for(row) for row in rows]
    if len(set(values)) != 1 or values[0] is None:
        raise Conflict(CHANGED)
    return values[0]


def chosen_in(state: State) -> list[Row]:
    """The records that a widget says are selected, which an action with no row of its own may act on."""
    return [
        row
        for table, rows in tables_in(state).items()
        if _CHOSEN.match(table)
        for row in rows
        if row.content.keys() != {"name"} or isinstance(row.cells["name"], str)
    ]


def subject_of(params: State, state: State, *, selection: bool) -> str:
    """A digest of what a widget is about, since one id may show another order on another page."""
    about: list[object] = [params]
    for table, rows in sorted(tables_in(state).items()):
        if not table:
            cells = rows[0].cells
            about.append({c: cells[c] for c in cells if _is_subject(rows[0], c, selection=selection)})
        elif selection and _CHOSEN.match(table):
            about += [row.naming | {c: row.cells[c] for c in row.cells if is_key(c)} for row in rows]
    return hashlib.sha256(orjson.dumps(about, option=orjson.OPT_SORT_KEYS)).hexdigest()


def _is_subject(root: Row, column: str, *, selection: bool) -> bool:
    if _CHOSEN.match(column):
        # "Current move number" and "active count" are figures, which change while the subject stays.
        return selection and (is_key(column) or column.startswith(("select", "chosen")))
    return is_key(column) or column in ("number", "reference")
