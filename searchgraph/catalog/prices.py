"""The lowest monthly price in a cell."""

import json
import math
import re
import unicodedata
from collections.abc import Iterable, Iterator, Mapping
from typing import NamedTuple

from samepage_core.english import money
from uistate.wording import words

UNKNOWN = re.compile(r"|[-–—?]|n/?a|null|none|nan|unknown|tbd|custom|varies|on request|contact.*|paid", re.I)
FREE = re.compile(r"free|freemium|gratis|gratuit|kostenlos|open[ -]source", re.I)
NUMBER = re.compile(r"\d(?:[\d.,'’]|\s(?=\d{3}\b)|[eE][-+]?\d)*")
AMOUNT_KEYS = ("price", "amount", "value")
TIER_KEYS = ("tiers", "plans")
PERIOD_COLUMNS = ("billing period", "billing cycle", "billing interval")
# Only inside a price are the last two sure to be about it.
PERIOD_KEYS = (*PERIOD_COLUMNS, "period", "interval")
# Says when the bill comes. The amount beside it may be for that time or for a month.
BILLED = re.compile(
    r"\b(?:billed|paid)\s(?:per\s|every\s)?\w+|\b(?:annual|yearly)\s(?:billing|plan|contract|commitment)\b"
)
OTHER_UNIT = re.compile(r"\b(?:cents?|pence|thousands?|millions?|000s?|k)\b")
OTHER_PERIOD = re.compile(
    r"\b(?:(?:hour|hr|minute|day|week|wk|month|mo|quarter|year|yr)(?:s|ly)?|one.?(?:time|off)|once|lifetime"
    r"|fortnight\w*|jahr\w*|jährlich|annuel\w*|par an|año|anual|(?:bi|semi).?(?:annual|month|week)\w*)\b"
)


class Unsure(Exception):
    """The cell may hold a price, but any number would be a guess."""


class Price(NamedTuple):
    amount: float | None = None
    currency: str | None = None


class Terms(NamedTuple):
    """What is said around a cell. It holds for a price that does not say otherwise."""

    mark: str | None
    # Texts that may name a period, the nearest first.
    periods: tuple[str, ...]
    currency: str | None
    # Texts beside the price that are not read. If one names a period, the price may be for that.
    unread: tuple[str, ...]


def decimal_mark(cells: Iterable[object]) -> str | None:
    """The mark that the column's unambiguous prices agree on."""
    numbers = (money.digits(cell) for cell in cells if isinstance(cell, str))
    marks = {money.decimal_mark(number) for number in numbers if re.fullmatch(r"[\d.,]+", number)} - {None}
    return marks.pop() if len(marks) == 1 else None


def periods_in(record: Mapping[str, object], keys: tuple[str, ...]) -> tuple[str, ...]:
    return tuple(str(value) for key, value in record.items() if value and words(key) in keys)


def remarks(key: str, value: object) -> Iterator[str]:
    """The texts in a value that could be about a price beside it. A flag that is set says its key."""
    if "trial" in key.lower():
        return
    if isinstance(value, dict):
        for pair in value.items():
            yield from remarks(*pair)
    elif isinstance(value, list):
        for item in value:
            yield from remarks(key, item)
    elif str(value).lower() in ("true", "yes"):
        yield key
    elif isinstance(value, str):
        yield value


def lowest(cell: object, terms: Terms) -> Price:
    """From a number, from text such as `9,99 €/year`, from an object or from a list of tiers."""
    if isinstance(cell, str) and cell.lstrip().startswith(("[", "{")):
        try:
            cell = json.loads(cell)
        except ValueError:
            raise ValueError("its price tiers are not valid JSON") from None
    if isinstance(cell, str) and "|" in cell:
        cell = cell.split("|")
    if isinstance(cell, list):
        return _cheapest((tier, terms) for tier in cell)
    if isinstance(cell, dict):
        return _of_object({words(key): value for key, value in cell.items()}, terms)
    text = "" if cell is None else unicodedata.normalize("NFKC", str(cell)).strip()
    if UNKNOWN.fullmatch(text):
        return Price(None, terms.currency)
    # A spreadsheet's accounting format shows zero as `$ -`.
    if FREE.fullmatch(text) or money.digits(text) == "-":
        return Price(0, money.currency_in(text, terms.currency))
    amount = _amount(BILLED.sub("", text).strip(" ,()"), terms.mark if isinstance(cell, str) else ".")
    if amount:
        amount = round(amount / _months(text, terms), 4)
    return Price(amount, money.currency_in(text, terms.currency))


def _cheapest(tiers: Iterable[tuple[object, Terms]]) -> Price:
    known, doubt = [], False
    for tier, terms in tiers:
        try:
            if (price := lowest(tier, terms)).amount is not None:
                known.append(price)
        except Unsure:
            doubt = True
    cheapest = min(known, key=lambda price: price.amount or 0, default=Price())
    if cheapest.amount != 0 and (doubt or len({price.currency for price in known} - {None}) > 1):
        raise Unsure
    return cheapest


def _of_object(cell: dict[str, object], terms: Terms) -> Price:
    """Only known keys are read, since another number may count seats or the days of a trial."""
    currency = money.code(str(cell.get("currency") or "")) or terms.currency
    others = {key: value for key, value in cell.items() if key not in (*AMOUNT_KEYS, *TIER_KEYS)}
    periods = (*periods_in(cell, PERIOD_KEYS), *terms.periods)
    terms = Terms(terms.mark, periods, currency, (*remarks("", others), *terms.unread))
    if cell.get("interval count", 1) != 1:
        raise Unsure
    if key := next((key for key in AMOUNT_KEYS if key in cell), None):
        return lowest(cell[key], terms)
    by_period = [
        (value, terms._replace(periods=(key,)))
        for key, value in cell.items()
        if re.fullmatch(r"(?:price )?(?:per month|per year|monthly|yearly|annual|annually)(?: price)?", key)
    ]
    if by_period:
        amounts = [amount for tier in by_period if (amount := lowest(*tier).amount)]
        # Such a yearly price is no discount: it is given per month already.
        if amounts and min(amounts) * 6 < max(amounts):
            raise Unsure
        return _cheapest(by_period)
    nested = [value for key, value in cell.items() if key in TIER_KEYS or isinstance(value, dict)]
    price = lowest(nested, terms)
    if price.amount is None and re.search(r"\d", str(cell)):
        raise Unsure
    return price


def _months(price: str, terms: Terms) -> float:
    """The months that a price pays for: one, if nothing in or around it names another period."""
    texts = [words(text) for text in (price, *terms.periods)]
    if any(map(OTHER_UNIT.search, texts)):
        raise Unsure
    if stated := _period(texts):
        return stated
    if any(_period([words(text)]) not in (None, 1) for text in terms.unread):
        raise Unsure
    return 1


def _period(texts: list[str]) -> float | None:
    """In months, by the first text that names one."""
    for text in texts:
        rest = BILLED.sub("", text)
        # A unit by itself, as in `Price (year)` or "interval": "month".
        rest = re.sub(r"(^|[(,] ?)(?=(?:day|week|month|quarter|year|yr)(?:\)|$))", r"\1per ", rest)
        named = money.periods(rest)
        if len(named) == 1 and not OTHER_PERIOD.search(re.sub(money.ANY_PERIOD, "", rest)):
            return named.pop()
        if named or OTHER_PERIOD.search(rest):
            raise Unsure
    if any(money.periods(text) - {1} for text in texts):
        raise Unsure
    return None


def _amount(text: str, mark: str | None) -> float:
    ends = re.split(r"(?<=\d)[-–](?=\d)", money.digits(text))
    if len(ends) > 2 or len(NUMBER.findall(text)) != len(ends):
        raise Unsure
    return min(_number(end, text, mark) for end in ends)


def _number(number: str, text: str, mark: str | None) -> float:
    mark = money.decimal_mark(number) or mark
    if not mark and re.fullmatch(r"\d+[.,]\d+", number):
        raise ValueError(f"the price “{text}” could have decimals or thousands; write it with two decimals")
    try:
        amount = money.to_number(number, mark or ".")
    except ValueError:
        raise Unsure from None
    if amount < 0 or not math.isfinite(amount):
        raise ValueError(f"the price “{text[:40]}” is negative or not finite")
    return amount
