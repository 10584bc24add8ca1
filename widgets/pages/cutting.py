"""Whatever a page shares, as JSON data within the limits of a widget's state. What was cut says so."""

import math
from collections.abc import Collection, Mapping

from django.db.models import QuerySet
from pydantic_core import to_json

from samepage_core.redaction import redact_text
from samepage_core.schemas import scrubbed
from uistate.options import options
from uistate.store.limits import fits_64_bits

CUT = "… (the rest was cut)"
# What a note on a cut takes, and so the least room that is worth filling.
MARGIN = 120
LONGEST_KEY = 200


def _size(value: object) -> int:
    return len(to_json(value))


def _plain(value: object, depth: int) -> object:
    """An object is shared as the text that a template would show, never as its fields."""
    if isinstance(value, Mapping | list | tuple | set | QuerySet) and depth <= 0:
        return CUT
    if isinstance(value, Mapping):
        return {scrubbed(str(key))[:LONGEST_KEY]: _plain(item, depth - 1) for key, item in value.items()}
    if isinstance(value, list | tuple | set | QuerySet):
        return [_plain(item, depth - 1) for item in value]
    if value is None or (isinstance(value, int) and fits_64_bits(value)):
        return value
    if isinstance(value, float) and math.isfinite(value):
        return value
    return scrubbed(str(value))


def _text(text: str, room: int) -> str:
    # Before the cut, because half of a key would not be recognised.
    text = redact_text(text[: 2 * room])
    while text and (size := _size(text + CUT)) > room:
        text = text[: len(text) * room // (size + 1)]
    return text + CUT


def _first(items: Collection[object], room: int) -> dict[str, object]:
    """Not a list, so that no one takes the first items for all of them."""
    kept = []
    room -= MARGIN
    for item in items:
        if (room := room - _size(item) - 1) < 0:
            break
        kept.append(item)
    return {"total_count": len(items), "only_the_first_ones": kept}


def _fields(record: dict[str, object], room: int) -> dict[str, object]:
    """Small values stay whole, and leave what they do not need to the larger ones."""
    kept: dict[str, object] = {}
    room -= MARGIN
    for key in sorted(record, key=lambda key: _size(record[key])):
        share = max(room // (len(record) - len(kept)), MARGIN)
        value = _within(record[key], share)
        if (room := room - _size({key: value})) < 0:
            break
        kept[key] = value
    in_order = {key: kept[key] for key in record if key in kept}
    return in_order if len(kept) == len(record) else in_order | {"fields_left_out": len(record) - len(kept)}


def _within(value: object, room: int) -> object:
    if _size(value) <= room:
        return value
    room -= min(room // 10, LONGEST_KEY + MARGIN)
    if isinstance(value, dict):
        return _fields(value, room)
    return _first(value, room) if isinstance(value, list) else _text(str(value), room)


def cut(details: Mapping[str, object]) -> object:
    """Leaves a quarter of the state to the errors and the form."""
    limits = options()
    return _within(_plain(details, limits.MAX_STATE_DEPTH - 2), limits.MAX_STATE_BYTES * 3 // 4)
