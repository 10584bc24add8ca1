"""The lowest monthly price in a cell."""

import json
import math
import re
from collections.abc import Iterable

from samepage_core.english import money

UNKNOWN = re.compile(r"|[-–—?]|n/?a|null|none|nan|unknown|tbd|custom|varies|on request|contact.*|paid", re.I)
FREE = re.compile(r"free|freemium|gratis|gratuit|kostenlos|open[ -]source", re.I)


def decimal_mark(cells: Iterable[object]) -> str | None:
    """The mark that the column's unambiguous prices agree on."""
    numbers = (money.digits(cell) for cell in cells if isinstance(cell, str))
    marks = {money.decimal_mark(number) for number in numbers if re.fullmatch(r"[\d.,]+", number)} - {None}
    return marks.pop() if len(marks) == 1 else None


def lowest(cell: object, mark: str | None, period: str) -> tuple[float | None, str | None]:
    """The price and its currency, from a number, from text such as `9,99 €/year`, or from a list of tiers.

    `period`, such as the column's heading, holds for a price that states none of its own.
    """
    if isinstance(cell, str) and cell.lstrip().startswith(("[", "{")):
        try:
            cell = json.loads(cell)
        except ValueError:
            raise ValueError("its price tiers are not valid JSON") from None
    if isinstance(cell, str) and "|" in cell:
        cell = cell.split("|")
    if isinstance(cell, list):
        known = [tier for tier in (lowest(item, mark, period) for item in cell) if tier[0] is not None]
        return min(known, key=lambda tier: tier[0] or 0, default=(None, None))
    if isinstance(cell, dict):
        if "price" not in cell:
            return lowest([tier for tier in cell.values() if not isinstance(tier, str | bool)], mark, period)
        period = str(cell.get("billingPeriod") or cell.get("billing_period") or cell.get("period") or period)
        amount, currency = lowest(cell["price"], mark, period)
        return amount, money.code(str(cell.get("currency") or "")) or currency
    text = "" if cell is None else str(cell).strip()
    if UNKNOWN.fullmatch(text):
        return None, None
    if FREE.fullmatch(text):
        return 0, None
    amount = _amount(text, mark if isinstance(cell, str) else ".")
    billed = text if re.search(money.PERIOD, text, re.I) else f"{text} {period}"
    return money.monthly(amount, billed), money.currency_in(text)


def _amount(text: str, mark: str | None) -> float:
    # A range starts at its lowest price.
    number = re.split(r"(?<=\d)[-–](?=\d)", money.digits(text))[0]
    mark = money.decimal_mark(number) or mark
    if not mark and re.search(r"[.,]", number):
        raise ValueError(f"the price “{text}” could have decimals or thousands; write it with two decimals")
    try:
        amount = money.to_number(number, mark or ".")
    except ValueError:
        raise ValueError(f"the price “{text[:40]}” is not a number") from None
    if amount < 0 or not math.isfinite(amount):
        raise ValueError(f"the price “{text[:40]}” is negative or not finite")
    return amount
