"""Reading one value as a number, date, time, flag or text."""

import re
from contextlib import suppress
from datetime import datetime
from typing import Literal, NamedTuple

from .clock import DAY, MONTHS, Clock

# A "coded" cell, such as "3-1" or "INV-204", has a number by which it can be ranked, but not added up.
Kind = Literal["empty", "text", "flag", "number", "coded", "date", "time"]

EMPTY = {"", "-", "–", "—", "--", "n/a", "null", "?"}
# In place of the value of a field that has none, so that an answer can say so.
BLANK = "empty"
FLAGS = {"true": 1, "yes": 1, "✓": 1, "✔": 1, "false": 0, "no": 0, "✗": 0, "✘": 0}
_MONTH = "|".join(f"{month[:3]}(?:{month[3:]})?" for month in MONTHS) + "|Sept"
_DAY = r"(?P<day>\d\d?)(?:st|nd|rd|th)?\b"
_AT = r"(?:,? (?:at )?(?P<time>\d\d?(?::\d\d)? ?[ap]\.?m\b|\d\d?:\d\d|noon))?"
SPELT_DATES = [
    re.compile(
        rf"(?:[a-z]+,? )?{_DAY}[ -](?:of )?(?P<month>{_MONTH})\b\.?(?:,?[ -](?P<year>\d{{4}}))?{_AT}", re.I
    ),
    re.compile(rf"(?:[a-z]+,? )?(?P<month>{_MONTH})\b\.? {_DAY}(?:,? (?P<year>\d{{4}}))?{_AT}", re.I),
    re.compile(rf"(?P<month>{_MONTH})\b\.?,? (?P<year>\d{{4}})", re.I),
]
ISO_DATE = re.compile(r"\d{4}-\d\d-\d\d(?P<time>[T ]\d\d:\d\d[\d:.+Z-]*)?")
NUMERIC_DATE = re.compile(r"(\d\d?)([./-])(\d\d?)\2(\d{4})\b")
TIME = re.compile(r"(?:(\d+):)?(\d+)(?::(\d\d(?:\.\d+)?)|(?= ?[ap]\.?m\b))(?: ?([ap])\.?m\b)?", re.I)
_DIGITS = r"\d{1,3}(?:[ '’]\d{3})+(?:[.,]\d+)?|\d+(?:[.,]\d+)*|\.\d+"
_NUMBER = re.compile(
    rf"(?:about |[~≈#])?(?P<sign>[-−+(]?)(?P<currency>[$€£¥₹]|[A-Z]{{3}} |[A-Z]{{1,2}}\$)? ?(?P<late>[-−]?)"
    rf"(?P<digits>{_DIGITS})(?P<unit> ?[^\d\s(),;*†‡\[–-]{{0,12}})\)?(?: ?[(\[*†‡].*)?"
)
_HOURS_AND_MINUTES = re.compile(r"(\d+) ?(h|m)[a-z]* (\d+) ?[ms][a-z]*")
_LENGTHS = {"second": 1, "minute": 60, "hour": 3600, "day": DAY, "week": 7 * DAY}
_LENGTHS |= {"month": 30 * DAY, "year": 365 * DAY}
_LENGTH = re.compile(rf"(\d{{1,3}}|an?) ({'|'.join(_LENGTHS)})s?")
_RELATIVE = re.compile(rf"(?:{_LENGTH.pattern},? ){{1,2}}(?:ago|from now)|(?:just )?now")
_FIRST_NUMBER = re.compile(r"\d+(?:,\d{3})*(?:\.\d+)?")


class Cell(NamedTuple):
    text: str
    kind: Kind
    number: float | None = None
    # How a number is written around its digits, such as "${}" or "{} kg".
    form: str = "{}"
    # As a sentence has it, where that differs from `text`.
    spelt: str = ""


class Habits(NamedTuple):
    """What only a whole column can tell. `day_first` is None if its dates could be read either way."""

    decimal_comma: bool = False
    day_first: bool | None = None


def time_of_day(text: str) -> float | None:
    """In the last unit written: minutes for 14:30, which ranks 3:45 as a length of time just as well."""
    if not (found := TIME.match(text)):
        return None
    first, second, last, half = found.groups()
    if half:
        hour, minute = (int(first), int(second)) if first else (int(second), float(last or 0))
        return (hour % 12 + (12 if half.lower() == "p" else 0)) * 60 + minute
    return (int(first or 0) * 60 + int(second)) * 60 + float(last)


def spelt_date(found: re.Match[str], clock: Clock) -> datetime:
    parts = found.groupdict()
    month = [name[:3] for name in MONTHS].index(parts["month"][:3].title()) + 1
    time = (parts.get("time") or "").replace("noon", "12:00")
    hour, minute = divmod(int(time_of_day(time) or 0), 60)
    return datetime(int(parts["year"] or clock.now.year), month, int(parts.get("day") or 1), hour, minute)


def _date(text: str, habits: Habits, clock: Clock) -> Cell | None:
    if found := ISO_DATE.fullmatch(text):
        seconds = clock.seconds(datetime.fromisoformat(text))
        return Cell(
            text, "date", seconds, spelt=clock.minute(seconds) if found["time"] else clock.day(seconds)
        )
    if found := NUMERIC_DATE.match(text):
        if habits.day_first is None:
            return Cell(text, "text")
        day, month = (found[1], found[3]) if habits.day_first else (found[3], found[1])
        return Cell(text, "date", clock.seconds(datetime(int(found[4]), int(month), int(day))))
    for pattern in SPELT_DATES:
        if found := pattern.match(text):
            return Cell(text, "date", clock.seconds(spelt_date(found, clock)))
    return None


def _relative(text: str, clock: Clock) -> Cell:
    """As in "2 days, 3 hours ago"."""
    lengths = _LENGTH.findall(text.lower())
    away = sum((int(count) if count.isdigit() else 1) * _LENGTHS[unit] for count, unit in lengths)
    return Cell(text, "date", clock.seconds(clock.now) + (-away if text.lower().endswith("ago") else away))


def _number(text: str, habits: Habits) -> Cell | None:
    if found := _HOURS_AND_MINUTES.fullmatch(text):
        return Cell(
            text, "number", int(found[1]) * 60 + int(found[3]), "{} min" if found[2] == "h" else "{} s"
        )
    if not (found := _NUMBER.fullmatch(text)):
        return None
    point, separator = (",", ".") if habits.decimal_comma else (".", ",")
    digits = re.sub(rf"[{separator} '’](?=\d{{3}})", "", found["digits"]).replace(point, ".")
    negative = found["sign"] in ("-", "−") or found["late"] or (found["sign"] == "(" and found["currency"])
    unit = "" if found["unit"] in ("st", "nd", "rd", "th", ".") else found["unit"].rstrip()
    return Cell(
        text, "number", -float(digits) if negative else float(digits), f"{found['currency'] or ''}{{}}{unit}"
    )


def text_of(value: object) -> str:
    if isinstance(value, bool):
        return "true" if value else "false"
    if isinstance(value, list):
        return ", ".join(filter(None, map(text_of, value)))
    return "" if value is None else " ".join(str(value).split())


def read(value: object, habits: Habits, clock: Clock) -> Cell:
    text = text_of(value)
    if text.lower() in EMPTY:
        return Cell("", "empty")
    if text.lower() in FLAGS:
        return Cell(text, "flag", FLAGS[text.lower()])
    if isinstance(value, int | float):
        return Cell(text, "number", value)
    if _RELATIVE.fullmatch(text.lower()):
        return _relative(text, clock)
    if isinstance(value, list) or len(text) > 60 or not (first := _FIRST_NUMBER.search(text)):
        return Cell(text, "text")
    # 31 February, a year out of range or "1.2.3" is what it looks like only at first.
    with suppress(ValueError, OverflowError):
        if date := _date(text, habits, clock):
            return date
        if (time := time_of_day(text)) is not None:
            return Cell(text, "time", time)
        if number := _number(text, habits):
            return number
    # A second number breaks ties, as in 6'1 and 6'5.
    second = re.search(r"(?<!\d)\d\d?\b", text[first.end() :])
    return Cell(text, "coded", float(first[0].replace(",", "")) + (int(second[0]) / 1e6 if second else 0))
