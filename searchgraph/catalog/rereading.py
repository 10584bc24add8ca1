"""What an earlier import of the same file left in a catalog, if it was read in the wrong encoding."""

import unicodedata
from collections.abc import Sequence
from typing import Any

from samepage_core.files.decoding import misreadings

from .entries import Entry
from .files import Row

# Each record's data, by its id.
Stored = dict[str, dict[str, Any]]


def _as_stored(text: str) -> str:
    return unicodedata.normalize("NFC", text).strip()


def without_garbled_columns(stored: Stored, rows: Sequence[Row], encoding: str) -> Stored:
    headings = {heading for _, cells in rows for heading in cells}
    garbled = {_as_stored(other) for heading in headings for other in misreadings(heading, encoding)}
    cleaned = {}
    for key, data in stored.items():
        attributes = {
            name: value for name, value in data.get("attributes", {}).items() if name not in garbled
        }
        cleaned[key] = data | {"attributes": attributes}
    return cleaned


def garbled_records(stored: Stored, entries: Sequence[Entry], encoding: str) -> set[str]:
    """The ids of records whose id, name and description are all another reading of an entry's."""
    found = set()
    for entry in entries:
        if entry.id.isascii():
            continue
        for other in misreadings("\0".join([entry.id, entry.name, entry.description]), encoding):
            key, name, description = map(_as_stored, other.split("\0"))
            data = stored.get(key, {})
            if (data.get("name"), data.get("description", "")) == (name, description):
                found.add(key)
    return found
