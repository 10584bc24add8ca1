"""Stating JSON state in words."""

import re
from functools import lru_cache
from typing import Any

NAME_FIELDS = ("name", "title", "label", "subject")
LISTED = 5

_NOT_A_NAME = re.compile(r"status|state$|result|health|error|message|severity|level")


@lru_cache(maxsize=4096)
def words(identifier: str) -> str:
    """`responseTime`, `response_time` and `response-time` all become `response time`."""
    return re.sub(r"[\s_-]+", " ", re.sub(r"(?<=[a-z0-9])(?=[A-Z])", " ", identifier)).strip().lower()


def name_of(record: dict[str, Any]) -> str:
    for field in NAME_FIELDS:
        if isinstance(name := record.get(field), str) and name:
            return name
    return ""


def identify(record: dict[str, Any]) -> str:
    """What tells an item of a list from the others: its name, or else the text that it starts with."""
    texts = (
        (field == "id" and not re.search(r"[A-Z]", value), value)
        for field, value in record.items()
        if isinstance(value, str) and value and not _NOT_A_NAME.search(words(field))
    )
    return name_of(record) or min(texts, key=lambda text: text[0], default=(False, ""))[1][:200]


def _fields(record: dict[str, Any], skip: str = "") -> list[str]:
    return [
        words(field)
        if value is True
        else f"not {words(field)}"
        if value is False
        else f"{words(field)} {text}"
        for field, value in record.items()
        if (text := _value(value)) and text != skip
    ]


def _value(value: Any) -> str:
    if isinstance(value, str):
        return value if len(value) <= 200 else value[:200] + "…"
    if isinstance(value, dict):
        name = name_of(value)[:200]
        details = ", ".join(_fields(value, skip=name))
        return f"{name} ({details})".strip() if details else name
    if not isinstance(value, list):
        return "" if value is None else str(value)
    if len(value) <= LISTED:
        return ", ".join(map(_value, value))
    names = (identify(item) or item if isinstance(item, dict) else item for item in value[:LISTED])
    return f"{len(value)} in all, starting with {', '.join(map(_value, names))}"


def describe(label: str, state: dict[str, Any]) -> str:
    """The default summary. A long list is given as its count and first names."""
    parts = _fields(state)
    return f"{label}: {'; '.join(parts)}" if parts else label
