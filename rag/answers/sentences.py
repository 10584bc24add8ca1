"""Putting values, lists and facts into one short sentence."""

import re
from collections.abc import Sequence
from typing import Any

from uistate.wording import words

from . import english
from .tables import Column, Table

MAX_CHARS = 240

_UNITS = {unit: unit for unit in english.UNITS.split()} | {"percent": "%", "pct": "%", "c": "°C", "f": "°F"}
_UNITS |= {code: code.upper() for code in ("usd", "eur", "gbp")}
_ADJECTIVE = re.compile(r"(?:[^e]ed|ing|able|ive|due|line|done|read|paid|open|ent|ete|ty|dy|\bon|\bin \w+)$")
_VERB = re.compile(r"\b(?:start|end|begin|expire|arrive|depart|leave|open|close|renew|finishe)s$")
_PARTICIPLE = re.compile(
    r"^(?:last )?(?:\w+[^e]ed|due|from|sent|seen|paid|spent)(?: (?:at|on|to|by|in|for))?$"
)


def clip(text: str, limit: int = MAX_CHARS) -> str:
    text = " ".join(text.split())
    return text if len(text) <= limit else text[: limit - 1].rstrip(" ,;") + "…"


def finish(text: str) -> str:
    first = text.partition(" ")[0]
    text = clip(text[:1].upper() + text[1:] if re.fullmatch(r"[a-z]+[,:]?", first) else text, MAX_CHARS - 1)
    return text if text.endswith((".", "…", "!", "?")) else text + "."


def series(items: Sequence[str], total: int = 0, room: int = 185, comma: str = ",") -> str:
    """As many items as fit, and how many more there are."""
    shown: list[str] = []
    for item in items:
        item = clip(item, room)
        room -= len(item) + 2
        if shown and room < 0:
            break
        shown.append(item)
    if (more := max(total, len(items)) - len(shown)) > 0:
        shown.append(f"{more} more")
    return f"{comma} ".join(shown[:-1]) + " and " + shown[-1] if len(shown) > 1 else "".join(shown)


def plain(value: Any) -> str:
    if isinstance(value, list):
        return series([plain(item) for item in value[:100]], len(value), 150) or "none"
    if isinstance(value, float):
        return f"{value:.6f}".rstrip("0").rstrip(".") if abs(value) >= 0.01 else f"{value:g}"
    return "not set" if value is None else clip(str(value), 180)


def attribute(column: Column) -> str:
    """The heading without its unit."""
    rest, _, last = column.heading.rpartition(" ")
    return rest if rest and last in _UNITS and column.kind == "number" else column.heading.removeprefix("is ")


def amount(table: Table, column: Column, value: Any, row: int = 0) -> str:
    """The value with its unit, where the heading or a field beside it gives one."""
    if isinstance(value, bool) or not isinstance(value, int | float):
        return plain(value)
    rest, _, last = column.heading.rpartition(" ")
    beside = {other.heading: other.values[row] for other in table.columns}
    unit = _UNITS.get(last) if rest else None
    if (
        not unit
        and column.classes & {"price", "total", "balance", "revenue", "spent"}
        and "count" not in last
    ):
        currency = beside.get("currency") or table.widget.state.get("currency")
        if isinstance(currency, str) and (not rest or last not in ("items", "rate")):
            return (
                f"{value:.2f} {currency}"
                if round(value, 2) == value != int(value)
                else f"{plain(value)} {currency}"
            )
    if column.heading in ("value", "quantity", "qty", "amount", "reading") and isinstance(
        beside.get("unit"), str
    ):
        unit = beside["unit"]
    return plain(value) + (unit if unit in ("%", "°C", "°F") else f" {unit}" if unit else "")


def quality(column: Column, holds: bool) -> str:
    """What follows "is" for a flag."""
    heading, denial = attribute(column), "" if holds else "not "
    if column.kind == "flag" and (column.heading.startswith("is ") or _ADJECTIVE.search(heading)):
        return denial + heading
    return (
        f"{denial}marked “{heading}”" if column.kind == "flag" else f"with{'' if holds else 'out'} {heading}"
    )


def _flag(table: Table, column: Column, row: int, subject: str) -> str:
    holds, heading = bool(column.values[row]), attribute(column)
    thing, _, last = heading.rpartition(" ")
    if heading.startswith(("has ", "can ", "needs ")):
        verb, _, rest = heading.partition(" ")
        return (
            f"{subject} {heading}" if holds else f"{subject} {verb} {'not' if verb == 'can' else 'no'} {rest}"
        )
    if table.is_record and thing and _ADJECTIVE.search(last) and not _ADJECTIVE.fullmatch(heading):
        return f"{thing} is {'' if holds else 'not '}{last}"
    if table.is_record and not _ADJECTIVE.search(heading) and not column.heading.startswith("is "):
        return f"{heading} is {'on' if holds else 'off, not on'}"
    return f"{subject} is {quality(column, holds)}"


def fact(table: Table, column: Column, row: int) -> str:
    """One cell as a clause."""
    value, heading = column.values[row], attribute(column)
    name = "" if table.is_record else clip(table.name(row), 70)
    subject = name or f"the {table.title or table.widget.label.lower()}"
    text = amount(table, column, value, row)
    if isinstance(value, bool):
        return _flag(table, column, row, subject)
    if column is table.key and name:
        return f"{name} is in the {table.title}"
    if value is None or value == []:
        return f"{subject} has no {heading}"
    if name and (heading in ("status", "state", "value") or column.heading == "availability"):
        return f"{name} is {text}"
    if _VERB.search(heading) or re.search(r"^\w+s (?:at|on|in)$", heading):
        link = (
            ""
            if heading[-1] != "s"
            else "at "
            if re.match(r"\d\d?:", text)
            else "on "
            if text[:1].isdigit()
            else ""
        )
        return f"{'the' if ' ' in heading and heading[-1] == 's' and not name else subject} {heading} {link}{text}"
    if _PARTICIPLE.match(heading) and column.kind != "number":
        return f"{subject} is {heading} {text}"
    plural = bool(re.search(r"[^sui]s$", heading))
    if plural and isinstance(value, int) and heading != table.title and heading == column.heading:
        return (
            f"{name} {'took' if heading in _UNITS and column.classes & {'duration'} else 'has'} {text} {heading}"
            if name
            else f"there are {text} {heading}"
        )
    owner = f" for {name}" if name else ""
    prefix = f"{table.title} " if table.is_record and table.title else ""
    return f"the {prefix}{heading}{owner} {'are' if plural and isinstance(value, list) else 'is'} {text}"


def details(table: Table, row: int) -> str:
    """A whole row as a clause."""
    cells = [
        quality(column, value)
        if isinstance(value, bool)
        else f"{attribute(column)} {amount(table, column, value, row)}"
        for column in table.columns
        if column is not table.key and (value := column.values[row]) not in (None, [])
    ]
    name = clip(table.name(row), 70)
    if table.is_record:
        name = f"the {table.title or words(table.widget.label)}" + (f" is {name}" if name else "")
    if not cells:
        return name if table.is_record else f"{name} is in the {table.title}"
    return f"{name}: {series(cells, room=220 - len(name))}"
