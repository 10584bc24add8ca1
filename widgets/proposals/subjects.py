"""What a widget is showing, which an action acts on without being told. A card holds only for the same."""

import re
from collections.abc import Mapping
from dataclasses import fields, is_dataclass
from decimal import Decimal
from uuid import UUID

from django.db.models import Model, QuerySet
from django.utils.crypto import salted_hmac
from pydantic import BaseModel

from uistate.wording import words

from .arguments import AMOUNTS
from .rows import Cell, Row, State, last_word, rows_in

ROWS_READ = 100

# A field's name and value, if it changes by itself. A reading that is not a fraction may be a book.
_TICKING = re.compile(
    r"(?:remaining|left|elapsed|clock|timer|now|ms|progress) -?\d[\d\s:.,%+TZ-]*[a-z]{0,3}$"
    r"|reading -?\d+\.\d+$"
)
_CHOSEN = re.compile(r"(?:selected|selection|checked|chosen|ticked|active|current)\b")


def _ticks(name: str, value: object) -> bool:
    return isinstance(value, Cell) and bool(_TICKING.match(f"{last_word(name)} {value}"))


def _lasting(value: object) -> object:
    """As plain data that is the same at each load, until something else is shown."""
    if is_dataclass(value):
        value = {field.name: getattr(value, field.name) for field in fields(value)}
    if isinstance(value, QuerySet):
        value = list(value[:ROWS_READ])
    if isinstance(value, Mapping | BaseModel):
        named = {str(name): item for name, item in dict(value).items()}
        # Sorted, because each process has its own order for a set.
        return {name: _lasting(named[name]) for name in sorted(named) if not _ticks(name, named[name])}
    if isinstance(value, list | tuple):
        return [_lasting(item) for item in value]
    if isinstance(value, Model):
        return value.pk
    return value if isinstance(value, Cell | Decimal | UUID) else None


def digest(params: State, shown: Mapping[str, object], rows: list[Row], *, whole: bool) -> str:
    """Of the tag, the fields and the rows that a card names. It is keyed, since private fields count too.

    Unless `whole`, it leaves out what the cards before this one may change: their list, and the totals.
    """
    lists = {row.table[0] for row in rows} or {name for name in shown if isinstance(shown[name], list)}
    totals = {name for name in shown if isinstance(shown[name], float) or last_word(name) in AMOUNTS}
    kept = {name: value for name, value in shown.items() if whole or name not in lists | totals}
    about = _lasting([params, kept, [row.held(row.naming + row.keys) for row in rows]])
    return salted_hmac("samepage.proposals", repr(about), algorithm="sha256").hexdigest()


def _meant_by(chosen: Row, rows: list[Row]) -> Row:
    """A selection may hold only the keys of rows."""
    meant = [row for row in rows if row.held(row.keys) == chosen.held(chosen.cells)]
    return meant[0] if len(meant) == 1 else chosen


def names_in(state: State) -> list[str]:
    """The selected rows, or else the single records on show."""
    rows = rows_in(state)
    if chosen := [row for row in rows if _CHOSEN.match(words(row.table[-1]))]:
        return [f"selected “{_meant_by(row, rows).name}”" for row in chosen]
    records = [Row((), record) for record in [state, *state.values()] if isinstance(record, dict)]
    # A number that is no text counts something, as `page_number` does.
    return [
        f"“{row.name}”"
        for row in records
        if any(isinstance(cell, str) for cell in row.held(row.codes + row.names))
    ]
