"""Putting values, lists and facts into one short sentence."""

import re
from collections.abc import Sequence
from typing import Any

from samepage_core.redaction import MASK
from uistate.wording import words

from . import english
from .lexicon import FUNCTION_WORDS
from .tables import Column, Table

MAX_CHARS = 240

_UNITS = {unit: f" {unit}" for unit in english.UNITS.split()}
_UNITS |= {unit.lower(): f" {unit}" for unit in ("KB", "MB", "GB", "TB", "kW", "kWh", "USD", "EUR", "GBP")}
_UNITS |= {"percent": "%", "pct": "%", "c": "°C", "f": "°F"}
_MONEY = {"price", "total", "balance", "revenue", "spent"}
_ADJECTIVE = re.compile(
    r"(?:[^e]ed|ing|able|ible|ive|due|line|done|read|paid|open|valid|ent|ete|ty|dy|thy|\bon|^in \w+)$"
)
_VERB = re.compile(
    r"\b(?:start|end|begin|expire|arrive|depart|leave|open|close|renew|finishe)s(?: at| on| in)?$"
)
_PARTICIPLE = re.compile(r"(?:last )?(?:\w+[^e]ed|due|from|sent|seen|paid)(?: (?:at|on|to|by|in|for))?")


def is_plural(noun: str) -> bool:
    return bool(re.search(r"[^sui]s$", noun))


def singular(noun: str) -> str:
    return re.sub(r"ies$", "y", noun).removesuffix("s") if is_plural(noun) else noun


def there_are(count: int, plural: str) -> str:
    return f"there is 1 {singular(plural)}" if count == 1 else f"there are {count or 'no'} {plural}"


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
    if rest and last in _UNITS:
        return plain(value) + _UNITS[last]
    beside = table.widget.state | {other.heading: other.values[row] for other in table.columns}
    is_money = column.classes & _MONEY and not (rest and (is_plural(last) or last in ("count", "rate")))
    if is_money and isinstance(currency := beside.get("currency"), str):
        return f"{f'{value:.2f}' if round(value, 2) == value and value % 1 else plain(value)} {currency}"
    unit = beside.get("unit") if last in ("value", "quantity", "qty", "amount", "reading") else None
    return f"{plain(value)} {unit}" if isinstance(unit, str) else plain(value)


def predicate(column: Column, holds: bool, many: bool = False) -> str:
    """What is said of things whose flag is set or not, or whose cell is filled or not."""
    be, have = ("are", "have") if many else ("is", "has")
    heading, denial = attribute(column), "" if holds else "not "
    verb, _, rest = heading.partition(" ")
    if column.kind != "flag" or verb == "has":
        return f"{have} {'' if holds else 'no '}{heading.removeprefix('has ')}"
    if verb == "can":
        return f"can {denial}{rest}"
    if verb in ("needs", "requires"):
        return f"{verb[:-1] if many else verb} {'' if holds else 'no '}{rest}"
    if column.heading.startswith("is ") or _ADJECTIVE.search(verb) or verb == "in":
        return f"{be} {denial}{heading}"
    return f"{be} {denial}marked “{heading}”"


def status(value: str, many: bool = False) -> str:
    return value if value in ("passed", "failed", "succeeded") else f"{'are' if many else 'is'} {value}"


def _flag(table: Table, column: Column, holds: bool, subject: str) -> str:
    heading = attribute(column)
    thing, _, last = heading.rpartition(" ")
    clause = predicate(column, holds)
    if not table.is_record or "marked" not in clause:
        return f"{subject} {clause}"
    if _ADJECTIVE.search(last):
        return f"{thing} {'are' if is_plural(thing) else 'is'} {'' if holds else 'not '}{last}"
    return f"{heading} {'are' if is_plural(heading) else 'is'} {'on' if holds else 'off'}"


def _event(subject: str, heading: str, text: str) -> str:
    """For a heading that is a verb, such as "renews on" or "shift ends"."""
    if not heading.endswith("s"):
        return f"{subject} {heading} {text}"
    link = "at " if re.match(r"\d\d?:", text) else "on " if text[:1].isdigit() else ""
    return f"{'the' if ' ' in heading else subject} {heading} {link}{text}"


def fact(table: Table, column: Column, row: int) -> str:
    """One cell as a clause."""
    value, heading = column.values[row], attribute(column)
    name = "" if table.is_record else clip(table.name(row), 70)
    subject = name or f"the {table.title or table.widget.label.lower()}"
    text = amount(table, column, value, row)
    if isinstance(value, bool):
        return _flag(table, column, value, subject)
    if column is table.key and name:
        return f"{name} is in the {table.title}"
    if value is None or value == []:
        return (
            f"{subject} has no {heading}"
            if name or table.title
            else f"there {'are' if is_plural(heading) else 'is'} no {heading}"
        )
    if name and (
        heading in ("status", "state", "value", "result", "outcome", "availability")
        or (table.is_map and column.kind == "text")
    ):
        return f"{name} {status(text)}"
    if _VERB.search(heading) and (column.kind == "time" or not heading.endswith("s")):
        return _event(subject, heading, text)
    if _PARTICIPLE.fullmatch(heading) and column.kind != "number":
        return f"{subject} {'was' if heading.startswith('last') else 'is'} {heading} {text}"
    if is_plural(heading) and isinstance(value, int) and heading == column.heading and not table.is_map:
        verb = "takes" if "duration" in column.classes else "has"
        return f"{name} {verb} {text} {heading}" if name else there_are(value, heading).replace(" no ", " 0 ")
    if heading in FUNCTION_WORDS or _PARTICIPLE.fullmatch(heading):
        heading = f"amount {heading}" if column.kind == "number" else f"“{heading}” field"
    heading = singular(heading) if table.is_map else heading
    whose = f"{heading} for {name}" if name else f"{table.title} {heading}"
    return f"the {whose} {'are' if is_plural(heading) and column.kind in ('list', 'text') else 'is'} {text}"


def details(table: Table, row: int) -> str:
    """A whole row as a clause."""
    if table.is_map:
        return fact(table, table.columns[1], row)
    cells = [
        f"{'' if value else 'not '}{attribute(column)}"
        if isinstance(value, bool)
        else f"{attribute(column)} {amount(table, column, value, row)}"
        for column in table.columns
        if column is not table.key and (value := column.values[row]) not in (None, [], MASK)
    ]
    name = clip(table.name(row), 70)
    if table.is_record:
        name = f"the {table.title or words(table.widget.label)}" + (f" is {name}" if name else "")
    if not cells:
        return name if table.is_record else f"{name} is in the {table.title}"
    return f"{name}: {series(cells, room=220 - len(name))}"
