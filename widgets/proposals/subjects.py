"""What a widget is showing, which an action acts on without being told. A card holds only for the same."""

import re

import orjson
from django.utils.crypto import salted_hmac
from django.utils.text import Truncator
from pydantic import JsonValue

from uistate.wording import NAME_FIELDS, words

from .arguments import AMOUNTS
from .rows import KEYS, ROOT, Row, State, last_word, tables_in

SUMMARY_CHARS = 200

# Fields whose names end so change by themselves.
_TICKING = {"remaining", "left", "elapsed", "clock", "timer", "now", "progress", "reading"}
# And these say nothing of whose rows are shown.
_BESIDE_ROWS = AMOUNTS | {"message", "draft", "query"}
_FIGURE = re.compile(r"-?\d[\d\s:.,%+TZ-]*[a-z]{0,3}")
_CHOSEN = re.compile(r"(?:selected|selection|checked|chosen|ticked|active|current)\b")


def _ticks(name: str, value: JsonValue) -> bool:
    """A reading may be a thermometer's, or the title of a book."""
    return last_word(words(name)) in _TICKING and bool(_FIGURE.fullmatch(str(value)))


def _lasting(value: JsonValue) -> JsonValue:
    if isinstance(value, dict):
        return {name: _lasting(item) for name, item in value.items() if not _ticks(name, item)}
    return [_lasting(item) for item in value] if isinstance(value, list) else value


def _names(record: State) -> State:
    """The fields outside its lists that could tell one subject from another, such as a customer."""
    return {
        name: _names(value) if isinstance(value, dict) else value
        for name, value in record.items()
        if not isinstance(value, list | float)
        and last_word(words(name)) not in _BESIDE_ROWS
        and not _ticks(name, value)
    }


def digest(params: State, fields: State, *, whole: bool) -> str:
    """Keyed, since private fields count too. Unless `whole`, only what names the widget's subject counts."""
    about = [params, _lasting(fields) if whole else _names(fields)]
    encoded = orjson.dumps(about, option=orjson.OPT_SORT_KEYS)
    return salted_hmac("samepage.proposals", encoded, algorithm="sha256").hexdigest()


def _meant_by(chosen: Row, tables: dict[str, list[Row]]) -> Row:
    """A selection may hold only the keys of rows."""
    key = chosen.content.get("name") if len(chosen.content) == 1 else None
    rows = [row for rows in tables.values() for row in rows if key and key in map(row.cells.get, KEYS)]
    return rows[0] if len(rows) == 1 else chosen


def names_in(state: State) -> list[str]:
    """The selected rows, or else the single records on show."""
    tables = tables_in(state)
    chosen = [
        _meant_by(row, tables) for table, rows in tables.items() if _CHOSEN.match(table) for row in rows
    ]
    if chosen:
        return [f"selected “{row.name}”" for row in chosen]
    single = {ROOT, *(words(name) for name, value in state.items() if isinstance(value, dict))}
    records = [rows[0] for table, rows in tables.items() if table in single and len(rows) == 1]
    return [f"“{row.name}”" for row in records if _is_named(row)]


def _is_named(row: Row) -> bool:
    texts = [column for column, cell in row.naming.items() if isinstance(cell, str)]
    return any(column in NAME_FIELDS or row.is_code(column) for column in texts)


def in_words(state: State, summary: str) -> list[str]:
    if not state:
        return []
    return names_in(state) or [f"showing “{Truncator(summary).chars(SUMMARY_CHARS)}”"]
