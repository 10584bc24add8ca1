"""Limits on an attribute: "over 1000 stars", "rating >= 4", "updated since 2024"."""

import re
from contextlib import suppress
from datetime import date, timedelta
from math import inf, nextafter

from django.utils import timezone

from samepage_core.english import money, text

from ..state.understanding import Constraint
from . import prices
from .prices import ABOVE, AT_LEAST, AT_MOST, BELOW, NUMBER
from .reading import Reading

_SIGN = (
    rf"(?:(?P<most>\b(?:{AT_MOST})\s|<=|≤)|(?P<least>\b(?:{AT_LEAST})\s|>=|≥)"
    rf"|(?P<below>\b(?:{BELOW}|fewer than)\s|<)|(?P<above>\b(?:{ABOVE}|greater than)\s|>)"
    rf"|\bbetween (?P<low>{NUMBER}) and )\s?"
)
_AMOUNT = rf"(?<![\w.,$€£])(?P<amount>{NUMBER})(?![.,]?\d)"
_UNIT = r"(?:github )?(?P<unit>[a-z_]{2,30})\b"
_HAVING = r"(?:\b(?P<having>with|has|having) (?:an? )?)?"
_COUNTS = [
    re.compile(_HAVING + pattern, re.I)
    for pattern in (
        rf"{_SIGN}{_AMOUNT} ?{_UNIT}(?: of (?:ram|memory))?",
        rf"{_AMOUNT}(?:(?P<least>\+| or more)|(?P<most> or (?:fewer|less))) {_UNIT}",
        rf"{_AMOUNT} {_UNIT} (?:(?P<least>or more|and up)|(?P<most>or (?:fewer|less)))\b",
        rf"\b{_UNIT}(?: count)?(?: of| is)? ?{_SIGN}{_AMOUNT}(?P<last>)",
    )
]
_PRICED = re.compile(r"\s?[%€£$/]|\s(?:a|per)\s")
# These measure a record even where the collection lacks them, as "people" in "for under 10 people" does not.
_SCORES = text.wordset("star fork rate vote")
# These do only after the number, since "code reviews under 20" may state a price.
_MEASURES = text.wordset("download instal review contributor commit kb mb gb")

_MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")
_DAYS = {"day": 1, "week": 7, "month": 31, "year": 366}
_DAY = rf"(?:(?:\d\d? )?(?:{'|'.join(_MONTHS)})[a-z]* (?:\d\d?,? )?)?(?:19|20)\d\d(?:-\d\d){{0,2}}\b"
_DATED = re.compile(
    r"\b(?P<negated>not )?(?:last )?"
    r"(?P<unit>updated|modified|changed|released|published|launched|added|created|founded) "
    rf"(?:(?P<side>after|since|from|before|until|in|on|between) (?P<day>{_DAY})"
    rf"(?: (?:and|to) (?P<end>{_DAY})| or (?P<open>later|earlier))?|(?P<year>this|last) year"
    rf"|(?:with)?in the (?:last|past) (?:(?P<count>{NUMBER}) )?(?P<period>{'|'.join(_DAYS)})s?\b)",
    re.I,
)


def _enter(reading: Reading, match: re.Match[str], field: str | None, bounds: tuple[float, float]) -> None:
    parts = match.groupdict()
    dated = match.re is _DATED
    measure = "date" if dated else "number"
    index = reading.index
    constraint = Constraint(
        field=field or match["unit"].lower(),
        label=match[0].removeprefix(f"{parts.get('having')} "),
        start=match.start(),
        end=match.end(),
        negated=bool(parts.get("negated")),
        reason=None if field else f"this collection has no {measure} for that",
    )
    mask = index.mask(index.measures.between(field, dated, *bounds)) if field else None
    if field and mask is not None and constraint.negated:
        mask ^= index.mask(index.measures.between(field, dated, -inf, inf))
    reading.constrain(constraint, mask)


def _count_bounds(parts: dict[str, str]) -> tuple[float, float]:
    amount = prices.number(parts["amount"])
    if parts.get("low"):
        low = prices.number(parts["low"])
        return min(low, amount), max(low, amount)
    if parts["least"] or parts.get("above"):
        return amount if parts["least"] else nextafter(amount, inf), inf
    return -inf, amount if parts["most"] else nextafter(amount, -inf)


def _period(written: str) -> tuple[int, int]:
    """Bounds around a year, a month or a day."""
    parts = sorted(re.findall(r"\d+", written), key=len, reverse=True)
    if month := re.search("|".join(_MONTHS), written.lower()):
        parts.insert(1, f"{_MONTHS.index(month[0]) + 1}")
    digits = "".join(part.zfill(2) for part in parts[:3])
    return int(digits.ljust(8, "0")), int(digits.ljust(8, "9"))


def _date_bounds(match: re.Match[str]) -> tuple[float, float]:
    today = timezone.now().date()
    if match["period"]:
        days = prices.number(match["count"] or "1") * _DAYS[match["period"].lower()]
        return _period(str(today - timedelta(min(days, (today - date(1000, 1, 1)).days))))[0], inf
    if match["year"]:
        return _period(str(today.year - (match["year"].lower() == "last")))
    first, last = _period(match["day"])
    if match["end"]:
        return first, _period(match["end"])[1]
    side = (match["open"] or match["side"]).lower()
    if side == "after":
        return last + 1, inf
    if side == "before":
        return -inf, first - 1
    if side in ("since", "from", "later"):
        return first, inf
    if side in ("until", "earlier"):
        return -inf, last
    return first, last


def _read_count(reading: Reading, match: re.Match[str], stop: int) -> None:
    unit, unit_first = match["unit"].lower(), "last" in match.groupdict()
    # In "reviews under 10 dollars", the number belongs to the word after it.
    if unit_first and (not reading.ends_before(stop) or _PRICED.match(reading.query, match.end())):
        return
    if unit in text.STOP_WORDS or money.currency_in(unit) or unit in ("price", "cost", "k"):
        return
    field = reading.index.measures.named(unit, dated=False)
    stem = text.stem(unit)
    stated = stem in _SCORES or (not unit_first and (stem in _MEASURES or match["having"]))
    if field or (stated and reading.short):
        _enter(reading, match, field, _count_bounds(match.groupdict()))


def read(reading: Reading) -> None:
    for pattern in (_DATED, *_COUNTS):
        for match, _, stop in reading.matches(pattern):
            with suppress(ValueError):
                if pattern is not _DATED:
                    _read_count(reading, match, stop)
                elif (field := reading.index.measures.named(match["unit"], dated=True)) or reading.short:
                    _enter(reading, match, field, _date_bounds(match))
