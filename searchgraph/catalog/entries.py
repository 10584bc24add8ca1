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
    "id": ("id", "slug"),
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
PRICE_WORD = re.compile(r"\b(?:prices?|pricing|costs?)\b")
# A longer cell is prose, in which a word such as `daily` is not about the price.
MAX_REMARK_WORDS = 5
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


def _price(row: Cells, heading: str, mark: str | None, earlier: Cells) -> prices.Price:
    stated = (money.code(_text(value)) for name, value in row.items() if column(name) == "currency")
    currency = next(filter(None, stated), None) or money.currency_in(heading)
    present = set(map(_folded, row))
    kept = {name: value for name, value in earlier.items() if _folded(name) not in present}
    periods = (heading, *prices.periods_in(kept | row, prices.PERIOD_COLUMNS))
    others = {name: value for name, value in row.items() if not column(name)}
    # A period in another amount, as in `$96/year`, belongs to that one.
    unread = tuple(
        text
        for text in prices.remarks("", others)
        if len(text.split()) <= MAX_REMARK_WORDS and not money.currency_in(text)
    )
    return prices.lowest(row[heading], prices.Terms(mark, periods, currency, unread))


def _fields(row: Cells, mark: str | None, known: Stored, apart: set[str]) -> tuple[Data, list[str]]:
    """The row's fields, and the prices in it that cannot be read for sure."""
    fields: Data = {"attributes": {}}
    unread = []
    keys = (_text(row[heading]) for field in ("id", "name") for heading in row if column(heading) == field)
    earlier = known.get(next(keys, ""), {}).get("attributes", {})
    currencies = [heading for heading in row if column(heading) == "currency"]
    for heading in sorted(row, key=_preference):
        field, value = column(heading), row[heading]
        # Beside a price, a cost is what the seller pays.
        is_cost = "price" in fields and _heading(heading) == "cost"
        if is_cost or heading in currencies[1:] or _folded(heading) in apart:
            field = None
        if field in LISTS:
            # An interface or a deployment has no comma in its name, as a category or an example may.
            items = _list(value, "|,;" if field in ("interface", "deployment") else "|")
            fields[field] = list(dict.fromkeys([*fields.get(field, []), *items]))
        elif field == "price" and fields.get("price") is None:
            try:
                (fields["price"], currency), text = _price(row, heading, mark, earlier), ""
                # Such as "Contact sales".
                if fields["price"] is None and isinstance(value, str) and re.search(r"\w{3} \w", value):
                    text = _text(value)
            except prices.Unsure:
                fields["price"], currency, text = None, None, _text(value)
                unread.append(f"“{text[:40]}” under “{heading[:60]}”")
            fields["attributes"][_text(heading)] = text
            if currency:
                fields["currency"] = currency
        elif field == "currency":
            fields[field] = fields.get(field) or money.code(_text(value)) or None
        elif field and field not in fields:
            fields[field] = _text(value)
        else:
            many = isinstance(value, list) or (isinstance(value, str) and re.search(r"\S\|\S", value))
            fields["attributes"][_text(heading)] = _list(value) if many else _text(value)
    if "price" not in fields:
        unread += [
            f"“{str(value)[:40]}” under “{heading[:60]}” (an unknown heading)"
            for heading, value in fields["attributes"].items()
            if PRICE_WORD.search(_heading(heading)) and re.search(r"\d", str(value))
        ]
    return fields, unread


@lru_cache(maxsize=4096)
def _folded(name: str) -> str:
    return re.sub(r"[\s_]+", "", name).casefold()


def _attributes(old: Data, new: Data, spellings: dict[str, str]) -> Data:
    """A heading in another letter case is the same attribute, and keeps the catalog's spelling."""
    replaced = set(map(_folded, new))
    merged = {name: value for name, value in old.items() if _folded(name) not in replaced}
    for name, value in new.items():
        usual = spellings.setdefault(_folded(name), name)
        merged[name if usual in new or usual in merged else usual] = value
    return {name: value for name, value in merged.items() if value}


def _entry(row: Cells, fields: Data, known: Stored, spellings: dict[str, str]) -> Entry:
    key = fields.get("id", fields.get("name"))
    if not key:
        raise ValueError("its id is empty")
    if re.fullmatch(r"\d[.,]\d+E\+\d+", key):
        raise ValueError(f"its id “{key}” was rounded by a spreadsheet; format that column as text")
    if len(key) > MAX_ID_CHARS:
        raise ValueError(f"its id is over {MAX_ID_CHARS} characters")
    old = known.get(key, {})
    attributes = _attributes(old.get("attributes", {}), fields["attributes"], spellings)
    merged: Data = old | fields | {"id": key, "attributes": attributes}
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


def _drop_unused_ids(rows: list[Cells]) -> None:
    """An id column that is empty throughout counts as missing."""
    for heading in {heading for row in rows for heading in row if column(heading) == "id"}:
        if not any(str(row[heading]).strip() for row in rows if row.get(heading) is not None):
            for row in rows:
                row.pop(heading, None)


def _held_apart(known: Stored) -> set[str]:
    """Headings such as `title`, which could be a field's but which the catalog has beside that field."""
    return {
        _folded(name)
        for data in known.values()
        for name in data.get("attributes", {})
        if data.get(column(name) or "") is not None
    }


def _require_plain_headings(row: Cells, apart: set[str]) -> None:
    """For a file that only updates. `Description (German)` may be the description, or another column."""
    fields = [column(heading) for heading in row]
    for heading, field in zip(row, fields, strict=True):
        is_qualified = field in ("description", "url") and re.search(r"[(\[]", heading)
        if (
            is_qualified
            and fields.count(field) == 1
            and "name" not in fields
            and _folded(heading) not in apart
        ):
            raise Refused(
                f"“{heading[:60]}” would replace each {field}. Call it “{field}” for that, or else rename it."
            )


def parse(rows: Iterable[Row], known: Stored, unpriced: list[str] | None = None) -> list[Entry]:
    """The rows as entries. A column that the file lacks keeps its value in `known`, the stored data by id.

    Each price that is kept as text, with no number, is added to `unpriced`.
    """
    spellings = {_folded(name): name for data in known.values() for name in data.get("attributes", {})}
    flat = [(place, _flatten(row)) for place, row in rows if row is not None]
    _drop_unused_ids([row for _, row in flat])
    mark = prices.decimal_mark(
        value for _, row in flat for heading, value in row.items() if column(heading) == "price"
    )
    apart = _held_apart(known)
    for _, row in flat[:1] if known else ():
        _require_plain_headings(row, apart)
    entries: dict[str, tuple[str, Entry]] = {}
    errors = []
    for place, row in flat:
        try:
            fields, unread = _fields(row, mark, known, apart)
            entry = _entry(row, fields, known, spellings)
            if unpriced is not None:
                unpriced += [f"{place}, {text}" for text in unread]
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
