"""Reading a file into a catalog that may hold the same file, read in another encoding."""

from collections.abc import Iterator
from typing import NamedTuple

from samepage_core.files import decoding, rereading

from . import files
from .entries import Entry, Row, Stored, parse


class Contents(NamedTuple):
    entries: list[Entry]
    # The ids that these entries got from an import in another encoding.
    garbled: set[str]
    # The places of the rows that hold text but no record.
    skipped: list[str]
    # The prices that are kept as text, each with its place.
    unpriced: list[str]
    reading: decoding.Reading | None


def _cells(value: object) -> Iterator[rereading.Texts]:
    if isinstance(value, str):
        yield from ((item,) for item in value.split("|"))
    elif isinstance(value, dict):
        yield from _cells([*value, *value.values()])
    elif isinstance(value, list):
        for item in value:
            yield from _cells(item)


def _without_garbled_columns(stored: Stored, rows: list[Row], source: decoding.Decoded) -> Stored:
    headings = ((heading,) for _, cells in rows for heading in cells or ())
    columns = ((name,) for data in stored.values() for name in data.get("attributes", {}))
    garbled = rereading.twins(source, headings, columns)
    cleaned = {}
    for key, data in stored.items():
        kept = {name: value for name, value in data.get("attributes", {}).items() if (name,) not in garbled}
        cleaned[key] = data | {"attributes": kept}
    return cleaned


def read(file_name: str, content: bytes, encoding: str, stored: Stored, replace: bool) -> Contents:
    source = files.decoded(file_name, content, encoding)
    reading = decoding.reading([source])
    known = {} if replace else stored
    unpriced: list[str] = []
    with decoding.explaining(reading):
        rows = list(files.read(file_name, content, encoding))
        skipped = [place for place, cells in rows if cells is None]
        if reading and encoding:
            entries = parse(rows, _without_garbled_columns(known, rows, source), unpriced)
            new = ((entry.id, entry.name, entry.description) for entry in entries)
            old = ((key, data["name"], data.get("description", "")) for key, data in known.items())
            return Contents(
                entries, {key for key, _, _ in rereading.twins(source, new, old)}, skipped, unpriced, reading
            )
        cells = _cells([cells for _, cells in rows])
        if not (earlier := rereading.chosen_before(source, cells, _cells(list(stored.values())))):
            return Contents(parse(rows, known, unpriced), set(), skipped, unpriced, reading)
    return read(file_name, content, earlier, stored, replace)
