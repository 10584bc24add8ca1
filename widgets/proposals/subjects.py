"""What a widget is showing, which an action acts on without being told. A card holds only for the same."""

import re
from collections.abc import Iterator, Mapping, Sequence, Set, ValuesView
from dataclasses import fields, is_dataclass
from datetime import datetime, time, timedelta
from decimal import Decimal
from types import FunctionType
from uuid import UUID

from django.db.models import DateTimeField, Model, QuerySet
from django.forms import BaseForm
from django.utils.crypto import salted_hmac
from django.utils.functional import Promise
from pydantic import BaseModel

from samepage_core.errors import Conflict
from uistate.wording import words

from .arguments import AMOUNTS
from .rows import KEYS, Cell, Row, State, last_word, rows_in

MOST_ROWS = 1000
UNKNOWN = "What this widget shows cannot be checked for changes, so nothing was proposed."

# A field's name and value, if it changes by itself. A reading that is not a fraction may be a book.
_TICKING = re.compile(
    r"(?:remaining|left|elapsed|clock|timer|now|ms|progress) -?\d[\d\s:.,%+TZ-]*[a-z]{0,3}$"
    r"|reading -?\d+\.\d+$"
)
_CHOSEN = re.compile(r"(?:selected|selection|checked|chosen|ticked|active|current)\b")


def _ticks(name: str, value: object) -> bool:
    is_figure = isinstance(value, Cell | datetime | time | timedelta)
    return is_figure and bool(_TICKING.match(f"{last_word(name)} {value}"))


def _columns(record: Model) -> dict[str, object]:
    """Without timestamps, which a record that is not saved yet gets anew at each load."""
    unread = record.get_deferred_fields()
    return {
        f"{record._meta.label} {field.attname}": field.value_to_string(record)
        for field in record._meta.concrete_fields
        if field.attname not in unread and not isinstance(field, DateTimeField)
        if field.value_from_object(record) is not None
    }


def _lasting(value: object) -> object:
    """As plain data that is the same at each load, until something else is shown. Raises if it cannot be."""
    if isinstance(value, Cell | Decimal | UUID | bytes | re.Pattern | None):
        return value
    if isinstance(value, type | FunctionType) and "<" not in value.__qualname__:
        return value.__module__, value.__qualname__
    if isinstance(value, BaseForm | Promise):
        return str(value)
    if is_dataclass(value):
        value = {field.name: getattr(value, field.name) for field in fields(value)}
    if isinstance(value, Model):
        value = _columns(value)
    if isinstance(value, QuerySet) and len(value := list(value[: MOST_ROWS + 1])) > MOST_ROWS:
        raise Conflict(UNKNOWN)
    if isinstance(value, Mapping | BaseModel):
        named = {str(name): item for name, item in dict(value).items()}
        # Sorted, because each process has its own order for a set.
        return {name: _lasting(named[name]) for name in sorted(named) if not _ticks(name, named[name])}
    if isinstance(value, Set):
        return sorted(repr(_lasting(item)) for item in value)
    if isinstance(value, Sequence | ValuesView):
        return [_lasting(item) for item in value]
    if isinstance(value, Iterator):
        # Rendering has used it up.
        raise Conflict(UNKNOWN)
    # What pickle would store is all that an object holds.
    return type(value).__qualname__, _lasting(value.__reduce_ex__(2)[1:])


def _is_total(name: str, value: object) -> bool:
    return isinstance(value, float) or (last_word(name) in AMOUNTS and isinstance(value, Cell | Decimal))


def _without_totals(record: Mapping[str, object]) -> dict[str, object]:
    return {name: value for name, value in record.items() if not _is_total(name, value)}


def _without_list(value: object, table: tuple[str, ...], places: list[int]) -> object:
    """Without the one list that these field names and places lead to, and the totals on the way there."""
    if not table:
        return None if isinstance(value, list) else value
    if isinstance(value, list):
        return [
            _without_list(item, table, places) if place == places[0] else item
            for place, item in enumerate(value, 1)
        ]
    if not isinstance(value, dict):
        return value
    return _without_totals(value) | {table[0]: _without_list(value.get(table[0]), table[1:], places[1:])}


def _identity(row: Row) -> object:
    """Without a key of its own, only its figures may tell a row from a later one of the same name."""
    return row.held(row.naming + row.keys + row.texts) if row.held(KEYS) else row.cells


def digest(
    params: State,
    shared: Mapping[str, object],
    rows: list[Row],
    *,
    whole: bool,
    unshared: Mapping[str, object] | None = None,
) -> str:
    """Of the tag, the fields and the rows that a card names. It is keyed, since private fields count too.

    Unless `whole`, it leaves out what the cards before this one may change: their list, and the totals.
    """
    shown = {**shared, **(unshared or {})}
    kept: object = shown
    if not (whole or rows):
        lists = [name for name in shared if isinstance(shared[name], list) and not _CHOSEN.match(words(name))]
        kept = _without_totals(shown | dict.fromkeys(lists))
    for row in rows:
        # The state itself comes first, as a record that is in no list.
        kept = _without_list(kept, row.table, [1, *(parent.place for parent in reversed(row.parents))])
    try:
        about = _lasting([params, kept, [_identity(row) for row in rows]])
    except (TypeError, RecursionError):
        raise Conflict(UNKNOWN) from None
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
