"""The one day, and the time of day, that some words name."""

import calendar
import re
from contextlib import suppress
from datetime import date, time, timedelta
from typing import NamedTuple

from rag.tables.cells import SPELT_DATES, spelt_date
from rag.tables.clock import WEEKDAYS, Clock
from samepage_core.errors import Conflict

COUNTS = ["zero", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten"]
DAYS_AWAY = {"yesterday": -1, "today": 0, "tonight": 0, "tomorrow": 1, "day after tomorrow": 2}
DAYS_IN = {"day": 1, "week": 7, "fortnight": 14}
MONTHS_IN = {"month": 1, "year": 12}
SPAN = rf"(?P<count>\d{{1,4}}|an?|{'|'.join(COUNTS)}) (?P<unit>{'|'.join(DAYS_IN | MONTHS_IN)})s?"
_WEEKDAY = re.compile(
    r"(?P<which>(?:this |next |last |coming )*)(?P<name>[a-z]{3,9})(?P<week> (?:of )?next week)?"
)
_NUMERIC = re.compile(r"(\d\d?)([./-])(\d\d?)\2(\d{4})")
_TIME = re.compile(
    r"(?:^|,? |(?<=\d)t)(?:at )?(?:(?P<word>noon|midday|midnight)"
    r"|(?P<hour>\d\d?)(?=:| ?[ap]\.?m)(?::(?P<minute>\d\d)(?::(?P<second>\d\d))?)?"
    r" ?(?:(?P<half>[ap])\.?m\.?)?)"
    r"(?= |$)"
)


class When(NamedTuple):
    day: date | None
    at: time | None


def shifted(day: date, span: re.Match[str], sign: int = 1) -> date:
    """`span` is a match of `SPAN`."""
    word, unit = span["count"].lower(), span["unit"].lower()
    count = 1 if word in ("a", "an") else int(word) if word.isdecimal() else COUNTS.index(word)
    if unit in DAYS_IN:
        return day + timedelta(days=sign * count * DAYS_IN[unit])
    year, month = divmod(12 * day.year + day.month - 1 + sign * count * MONTHS_IN[unit], 12)
    return date(year, month + 1, min(day.day, calendar.monthrange(year, month + 1)[1]))


def _weekday(text: str, today: date) -> date | None:
    """“Friday” and “next Friday” are the first one after today."""
    found = _WEEKDAY.fullmatch(re.sub(r"^next week,? (?:on )?(\w+)$", r"\1 next week", text))
    names = [name for name in WEEKDAYS if found and name.lower().startswith(found["name"])]
    if not (found and names):
        return None
    ahead = WEEKDAYS.index(names[0]) - today.weekday()
    if found["week"]:
        return today + timedelta(days=ahead + 7)
    if "last" in found["which"]:
        return today - timedelta(days=-ahead % 7 or 7)
    return today + timedelta(days=ahead % 7 or (0 if found["which"] == "this " else 7))


def _numeric(found: re.Match[str], clock: Clock) -> date:
    first, second, year = int(found[1]), int(found[3]), int(found[4])
    if first > 12 or first == second or found[2] == ".":
        return date(year, second, first)
    if second > 12:
        return date(year, first, second)
    either = " or ".join(spelt(day, clock) for day in (date(year, second, first), date(year, first, second)))
    raise Conflict(f"“{found[0]}” could be {either}. Name the month.")


def _relative(text: str, today: date) -> date | None:
    if text in DAYS_AWAY:
        return today + timedelta(days=DAYS_AWAY[text])
    if span := re.fullmatch(rf"(?:in )?{SPAN}(?:['’]?s? time| from (?:now|today)|(?P<past> ago))?", text):
        return shifted(today, span, -1 if span["past"] else 1)
    if span := re.fullmatch(SPAN, re.sub(r"^next ", "a ", text)):
        return shifted(today, span)
    if text in ("end of month", "end of this month"):
        return today.replace(day=calendar.monthrange(today.year, today.month)[1])
    if text in ("end of year", "end of this year"):
        return today.replace(month=12, day=31)
    return _weekday(text, today)


def _day(text: str, clock: Clock) -> date | None:
    if re.fullmatch(r"\d{4}([-/])\d\d?\1\d\d?", text):
        return date(*map(int, re.split(r"[-/]", text)))
    if found := _NUMERIC.fullmatch(text):
        return _numeric(found, clock)
    for pattern in SPELT_DATES:
        if (found := pattern.fullmatch(text)) and found.groupdict().get("day"):
            day = spelt_date(found, clock).date()
            # The patterns pass over a first word, which must not be one such as "before".
            lead = text[: min(found.start("day"), found.start("month"))].strip(", ")
            named = WEEKDAYS[day.weekday()].lower()
            return day if named.startswith(lead) else None
    return _relative(text, clock.now.date())


def _time(found: re.Match[str]) -> time:
    if found["word"]:
        return time(0 if found["word"] == "midnight" else 12)
    hour = int(found["hour"])
    if found["half"] and hour <= 12:
        hour = hour % 12 + (12 if found["half"] == "p" else 0)
    return time(hour, int(found["minute"] or 0), int(found["second"] or 0))


def read(said: str, clock: Clock) -> When | None:
    """None unless all of the words are a day, a time or both."""
    text = re.sub(r"\b(?:the|on|by)\b ?|(?<=today)['’]s date", "", " ".join(said.lower().split())).strip()
    if text in ("now", "right now"):
        return When(clock.now.date(), time(clock.now.hour, clock.now.minute))
    # 31 February, or 25:00.
    with suppress(ValueError, OverflowError):
        found = _TIME.search(text)
        at, rest = _time(found) if found else None, _TIME.sub("", text, count=1).strip(", ")
        day = _day(rest, clock) if rest else None
        if day or (at is not None and not rest):
            return When(day, at)
    return None


def spelt(day: date, clock: Clock) -> str:
    seconds = (day - date(1970, 1, 1)).total_seconds()
    return f"{WEEKDAYS[day.weekday()]}, {clock.day(seconds)}"
