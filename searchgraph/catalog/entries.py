"""What a catalog says about one thing, and how a row of a file becomes that."""

import json
import re
import unicodedata
from collections.abc import Iterable
from datetime import date
from functools import lru_cache
from typing import Any

from pydantic import BaseModel, Field

from samepage_core.english import money
from samepage_core.errors import Refused
from uistate.wording import words

from . import prices

LISTS = ("categories", "interface", "deployment", "features", "aliases", "examples")
# Each field's headings, the preferred one first.
HEADINGS = {
    "id": ("id", "key", "slug"),
    "name": ("name", "title", "tool name", "product name", "tool", "product"),
    "description": ("description", "text", "summary"),
    "url": ("url", "website", "website url", "homepage", "link"),
    "categories": ("categories", "category", "tags", "tag"),
    "interface": ("interface", "interfaces"),
    "deployment": ("deployment", "deployments"),
    "features": ("features", "feature", "functionality"),
    "aliases": ("aliases", "alias"),
    "examples": ("examples", "example"),
    "price": ("price", "pricing", "monthly price", "price per month", "cost"),
    "currency": ("currency",),
}
FIELDS = {heading: field for field, headings in HEADINGS.items() for heading in headings}
MAX_ID_CHARS = 200
MAX_NAME_CHARS = 1000
MAX_RECORD_CHARS = 200_000
MAX_NAMED_ERRORS = 10

# An entry's fields by name, as JSON.
Data = dict[str, Any]
Stored = dict[str, Data]
# A row of a file, by heading.
Cells = dict[str, object]
# Where a row stands, as in "Row 7", and its cells. A title, a rule or a total has none.
Row = tuple[str, Cells | None]


class Entry(BaseModel):
    id: str
    name: str
    description: str = ""
    url: str = ""
    # Factories, because a literal is deep-copied for each entry: a third of the time that an index takes.
    categories: list[str] = Field(default_factory=list)
    interface: list[str] = Field(default_factory=list)
    deployment: list[str] = Field(default_factory=list)
    features: list[str] = Field(default_factory=list)
    aliases: list[str] = Field(default_factory=list)
    examples: list[str] = Field(default_factory=list)
    price: float | None = None
    currency: str | None = None
    attributes: dict[str, str | list[str]] = Field(default_factory=dict)


@lru_cache(maxsize=4096)
def _heading(heading: str) -> str:
    return words(re.sub(r"[(\[].*", "", unicodedata.normalize("NFKC", heading[:200])).strip(" :*"))


def column(heading: str) -> str | None:
    """The field that a heading such as `Price (EUR)` or `_id` stands for."""
    return FIELDS.get(_heading(heading))


def _text(value: object) -> str:
    if isinstance(value, bool):
        return str(value).lower()
    if isinstance(value, float) and value.is_integer():
        return str(int(value))
    if isinstance(value, date):
        return value.isoformat()
    if value is None:
        return ""
    text = json.dumps(value, ensure_ascii=False) if isinstance(value, dict | list) else str(value)
    if re.search("[\0\ud800-\udfff]", text):
        raise ValueError("it holds a NUL or another character that is not text")
    return unicodedata.normalize("NFC", text).strip()


def _list(value: object, separators: str = "|") -> list[str]:
    if isinstance(value, str) and re.fullmatch(r'\s*\[\s*(".*")?\s*\]\s*', value, re.S):
        value = json.loads(value)
    items = value if isinstance(value, list) else re.split(f"[{separators}]", _text(value))
    return list(dict.fromkeys(text for item in items if (text := _text(item))))


def _flatten(row: Cells) -> Cells:
    """Lift BEIR's `metadata`, and categories that come in groups, to the top."""
    row = dict(row)
    if isinstance(lifted := row.get("metadata"), dict):
        del row["metadata"]
        taken = {column(heading) for heading in row} & {"id", "name", "description"}
        row |= {
            f"metadata {key}" if key in row or column(key) in taken else key: value
            for key, value in lifted.items()
        }
    for heading, value in row.items():
        if isinstance(value, dict) and column(heading) in LISTS:
            row[heading] = [item for group in value.values() for item in _list(group)]
    return row


def _preference(heading: str) -> int:
    field = column(heading)
    return HEADINGS[field].index(_heading(heading)) if field else 0


def _fields(row: Cells, mark: str | None) -> Data:
    fields: Data = {"attributes": {}}
    for heading in sorted(row, key=_preference):
        field, value = column(heading), row[heading]
        if field in LISTS:
            # An interface or a deployment has no comma in its name, as a category or an example may.
            items = _list(value, "|,;" if field in ("interface", "deployment") else "|")
            fields[field] = list(dict.fromkeys([*fields.get(field, []), *items]))
        elif field == "price" and fields.get("price") is None:
            fields["price"], currency = prices.lowest(value, mark, heading)
            if currency := fields.get("currency") or currency or money.currency_in(heading):
                fields["currency"] = currency
        elif field == "currency":
            fields[field] = money.code(_text(value)) or fields.get(field)
        elif field and field not in fields:
            fields[field] = _text(value)
        else:
            many = isinstance(value, list) or (isinstance(value, str) and re.search(r"\S\|\S", value))
            fields["attributes"][_text(heading)] = _list(value) if many else _text(value)
    return fields


def _entry(row: Cells, mark: str | None, known: Stored) -> Entry:
    fields = _fields(row, mark)
    key = fields.get("id", fields.get("name"))
    if not key:
        raise ValueError("its id is empty")
    if len(key) > MAX_ID_CHARS:
        raise ValueError(f"its id is over {MAX_ID_CHARS} characters")
    old = known.get(key, {})
    attributes = old.get("attributes", {}) | fields["attributes"]
    attributes = {name: value for name, value in attributes.items() if value}
    merged = old | fields | {"id": key, "attributes": attributes}
    # Some BEIR corpora have no titles.
    if not merged.get("name"):
        if "_id" not in row or not merged.get("description"):
            raise ValueError("it has no name")
        merged["name"] = merged["description"][:80]
    entry = Entry.model_validate(merged)
    if len(entry.name) > MAX_NAME_CHARS or len(entry.model_dump_json()) > MAX_RECORD_CHARS:
        raise ValueError(
            f"its name is over {MAX_NAME_CHARS:,} characters, or the whole over {MAX_RECORD_CHARS:,}"
        )
    return entry


def parse(rows: Iterable[Row], known: Stored) -> list[Entry]:
    """The rows as entries. A column that the file lacks keeps its value in `known`, the stored data by id."""
    flat = [(place, _flatten(row)) for place, row in rows if row is not None]
    mark = prices.decimal_mark(
        value for _, row in flat for heading, value in row.items() if column(heading) == "price"
    )
    entries: dict[str, tuple[str, Entry]] = {}
    errors = []
    for place, row in flat:
        try:
            entry = _entry(row, mark, known)
            first, twin = entries.setdefault(entry.id, (place, entry))
            if twin != entry:
                raise ValueError(f"its id “{entry.id}” is also that of {first.lower()}")
        except (ValueError, RecursionError) as error:
            errors.append(f"{place}: {error}.")
    if errors:
        more = [f"And {len(errors) - MAX_NAMED_ERRORS} more."] if len(errors) > MAX_NAMED_ERRORS else []
        raise Refused("\n".join([*errors[:MAX_NAMED_ERRORS], *more]))
    if not entries:
        raise Refused("The file has no records.")
    return [entry for _, entry in entries.values()]
