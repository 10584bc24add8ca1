"""Stating JSON state in words."""

import re
from collections.abc import Iterator, Mapping
from functools import lru_cache

NAME_FIELDS = ("name", "title", "label", "subject")
LISTED = 5
LONGEST_TEXT = 200

_NOT_A_NAME = re.compile(r"status|state$|result|health|error|message|severity|level")


@lru_cache(maxsize=4096)
def words(identifier: str) -> str:
    """`responseTime`, `response_time` and `response-time` all become `response time`."""
    return re.sub(r"[\s_-]+", " ", re.sub(r"(?<=[a-z0-9])(?=[A-Z])", " ", identifier)).strip().lower()


def name_of(record: Mapping[str, object]) -> str:
    for field in NAME_FIELDS:
        if isinstance(name := record.get(field), str) and name:
            return name
    return ""


def identify(record: Mapping[str, object]) -> str:
    """What tells an item of a list from the others: its name, or else the text that it starts with."""
    if name := name_of(record):
        return name
    texts = {
        field: value
        for field, value in record.items()
        if isinstance(value, str) and value and not _NOT_A_NAME.search(words(field))
    }
    # An id without capitals, such as a UUID, is the last resort.
    readable = [text for field, text in texts.items() if field != "id" or re.search(r"[A-Z]", text)]
    return readable[0][:LONGEST_TEXT] if readable else texts.get("id", "")[:LONGEST_TEXT]


def _fields(record: Mapping[str, object], skip: str = "") -> Iterator[str]:
    for field, value in record.items():
        if isinstance(value, bool):
            yield words(field) if value else f"not {words(field)}"
        elif (text := _value(value)) and text != skip:
            yield f"{words(field)} {text}"


def _value(value: object) -> str:
    if isinstance(value, str):
        return value if len(value) <= LONGEST_TEXT else value[:LONGEST_TEXT] + "…"
    if isinstance(value, dict):
        name = name_of(value)[:LONGEST_TEXT]
        details = ", ".join(_fields(value, skip=name))
        return f"{name} ({details})".strip() if details else name
    if not isinstance(value, list):
        return "" if value is None else str(value)
    if len(value) <= LISTED:
        return ", ".join(map(_value, value))
    names = ((isinstance(item, dict) and identify(item)) or item for item in value[:LISTED])
    return f"{len(value)} in all, starting with {', '.join(map(_value, names))}"


def describe(label: str, state: Mapping[str, object]) -> str:
    """The default summary. A long list is given as its count and first names."""
    details = "; ".join(_fields(state))
    return f"{label}: {details}" if details else label
