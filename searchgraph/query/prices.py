"""Price limits in a query."""

import re

import numpy as np

from samepage_core.english import money, text

from ..state.understanding import Constraint, PriceRange
from .reading import AFTERTHOUGHT, GENERIC, NEGATED_VERB, Reading

_SPELLED = {
    **{"one": 1, "two": 2, "three": 3, "four": 4, "five": 5, "six": 6, "seven": 7, "eight": 8, "nine": 9},
    **{"ten": 10, "twelve": 12, "fifteen": 15, "twenty": 20, "thirty": 30, "fifty": 50, "a hundred": 100},
}
NUMBER = rf"(?:\d{{1,12}}(?:[.,]\d{{1,3}}){{0,4}}(?:k\b)?|\b(?:{'|'.join(_SPELLED)})\b)"
_AMOUNT = rf"(?:{money.CURRENCY}\s?)?(?<![\d.,]){NUMBER}(?!\d)(?:\s?{money.CURRENCY})?{money.BILLING}"
_LEAD = r"(?:\b(?:for|at|that costs?|costing|costs?|priced?(?: is| at| of)?)\s)?"
BELOW = r"under|below|less than|cheaper than|lower than"
ABOVE = r"over|above|more than|pricier than|more expensive than|higher than|exceed(?:s|ing)?"
NOT = rf"(?:no|not|nothing|never|{NEGATED_VERB})(?: (?:want to )?(?:be|go|cost|costing|pay|spend))?"
AT_MOST = rf"{NOT} (?:{ABOVE})|up to|at most|within|max(?:imum)?(?: of)?|budget(?: of| is)?"
AT_LEAST = rf"{NOT} (?:{BELOW})|at least|min(?:imum)?(?: of)?|starting at"
# "No plan above $10" denies the price, while "no PHP above $10" denies PHP.
_DENIED = rf"(?:{NOT}|without|avoid(?:ing)?|except|exclud(?:e|ing))(?: (?:want|have|need))?(?: an?| any)?"
_CHARGES = r"(?:monthly |paid )?(?:subscription|plan|tier|fee|price|cost|charge|payment|bill)s?|pay(?:ing)?"
_THINGS = "|".join(sorted(GENERIC))
_COSTING = r"(?: (?:that|which))?(?: (?:is|are|costs?|costing|priced|charges?|of))?"
_NONE_ABOVE = rf"{_DENIED}(?: (?:{_CHARGES}|{_THINGS}))?{_COSTING} (?:{ABOVE})"
_NONE_BELOW = rf"{_DENIED}(?: (?:{_THINGS}))?{_COSTING} (?:{BELOW})"
# Which bounds each wording sets, and whether the bound itself is outside.
_FORMS: list[tuple[re.Pattern[str], tuple[str, ...], bool]] = [
    (re.compile(_LEAD + pattern, re.I), bounds, strict)
    for pattern, bounds, strict in (
        (rf"\bbetween ({_AMOUNT}) and ({_AMOUNT})", ("min", "max"), False),
        (rf"(?:\bfrom )?({_AMOUNT})\s?(?:-|–|\bto\b)\s?({_AMOUNT})", ("min", "max"), False),
        (rf"(?:\b(?:{AT_MOST}|{_NONE_ABOVE})\s|(?:<=|≤)\s?)({_AMOUNT})", ("max",), False),
        (rf"(?:\b(?:{AT_LEAST}|{_NONE_BELOW})\s|(?:>=|≥)\s?)({_AMOUNT})", ("min",), False),
        (rf"(?:\b(?:{BELOW})\s|<\s?)({_AMOUNT})", ("max",), True),
        (rf"(?:\b(?:{ABOVE})\s|>\s?)({_AMOUNT})", ("min",), True),
        (
            rf"({_AMOUNT}) (?:or (?:less|under|below|cheaper)|and (?:under|below)(?! \S*\d)"
            rf"|max(?:imum)?|at most|tops|budget)\b{money.BILLING}",
            ("max",),
            False,
        ),
        (
            rf"({_AMOUNT})(?: (?:or (?:more|above|over)|and up)\b|\+(?=[\s,/]|$)){money.BILLING}",
            ("min",),
            False,
        ),
    )
]
_BUDGET = (re.compile(rf"{_LEAD}({_AMOUNT})", re.I), ("max",), False)
_FREE = re.compile(
    r"(?<![\w-])(?:(?P<sure>for free|free of charge|(?:at )?no cost"
    r"|(?:not |no |nothing |without |non-?)paid(?: (?:plans?|tiers?|subscriptions?))?"
    r"|(?:with (?:an? )?)?free (?:tier|plan|version))"
    rf"|(?P<paid>(?:not|{NEGATED_VERB}) free(?! (?:up|of|from|space|disk|memory)\b)"
    r"|(?:(?:with )?no|without(?: an?)?) free (?:tier|plan|version)"
    r"|paid[ -]only)|free|paid)(?![\w-])",
    re.I,
)
_THEN = re.compile(rf" (?:(?:{_CHARGES}|{_THINGS}) )?{AFTERTHOUGHT.pattern}(?=\s*(?:$|[,;.)]))", re.I)
# "Free" is no price after or before these.
_BEFORE_FREE = text.wordset("""
    or to feel set break ad ads hands distraction risk royalty gluten sugar lock error bug tax toll non
""")
_AFTER_FREE = text.wordset("""
    or up from of to the a an my your our some more space disk memory ram time text form speech will fall
    trade market radical radicals energy fatty kick throw slot slots busy trial shipping
""")
# Nor is "paid".
_BEFORE_PAID = text.wordset(
    "or and vs get gets getting got be being been was were i we they have has had who"
)
_AFTER_PAID = text.wordset("""
    or and vs by to for off out in on up the a an my attention leave time vacation holiday holidays sick
    search ads advertising media social traffic marketing invoice invoices bills work job jobs internships
    parental surveys
""")
_DETERMINERS = text.wordset("a an any some the best good is are and be me find need want")


def limit(reading: Reading, span: tuple[int, int], price: PriceRange, strict: bool, label: str = "") -> None:
    constraint = Constraint(
        field="price",
        label=label or _label(price, strict),
        start=span[0],
        end=span[1],
        price=price,
        strict=strict,
    )
    index, mask = reading.index, None
    if index.has_prices:
        below, above = (np.less, np.greater) if strict else (np.less_equal, np.greater_equal)
        mask = below(index.prices, np.inf if price.max is None else price.max)
        mask &= above(index.prices, -1 if price.min is None else price.min)
        if price.currency:
            comparable = np.isin(index.currencies, (price.currency, "")) | ~(index.prices > 0)
            mask &= comparable
            if not comparable.all():
                constraint.reason = (
                    f"Prices are not converted, so those not in {price.currency} are left out."
                )
    else:
        constraint.reason = "this collection has no prices"
    reading.constrain(constraint, mask)


def _label(price: PriceRange, strict: bool) -> str:
    low, high = (
        None if bound is None else money.spell(bound, price.currency) for bound in (price.min, price.max)
    )
    if low and high:
        return f"{low} to {high} a month"
    if high:
        return f"{'under' if strict else 'up to'} {high} a month"
    return f"{'over' if strict else 'from'} {low} a month"


def number(amount: str) -> float:
    written = re.findall(NUMBER, amount, re.I)[0].lower()
    if written in _SPELLED:
        return _SPELLED[written]
    digits, scale = written.removesuffix("k"), 1000 if written.endswith("k") else 1
    # Nobody asks for a price to three decimals, so `1,000` and `1.000` are both a thousand.
    mark = money.decimal_mark(digits) or ("," if "." in digits else ".")
    return money.to_number(digits, mark) * scale


def _is_price(reading: Reading, match: re.Match[str], stop: int) -> bool:
    """A bare number is a price only where nothing else could be meant, unlike in "under 10 users"."""
    if re.search(r"\b(?:million|billion)\b", reading.key(stop)):
        return False
    if money.currency_in(match[0]):
        return True
    if (
        not reading.index.has_prices
        or not reading.ends_before(stop)
        or reading.query[match.end() :].startswith("%")
    ):
        return False
    worded = re.search(rf"{money.PERIOD}|cost|price|budget|cheap", match[0], re.I)
    return bool(worded or (reading.short and re.match(r"(?:under|below|less than)\s|<", match[0], re.I)))


def _is_about_price(reading: Reading, first: int, stop: int) -> bool:
    before = "" if reading.pause_before(first) else reading.key(first - 1)
    after = "" if reading.pause_before(stop) else reading.key(stop)
    paid = reading.key(first) == "paid"
    if before in (_BEFORE_PAID if paid else _BEFORE_FREE) or after in (_AFTER_PAID if paid else _AFTER_FREE):
        return False
    if after in GENERIC:
        return True
    return reading.short or (reading.index.has_prices and before in _DETERMINERS | {""})


def _state(reading: Reading, match: re.Match[str], price: PriceRange, strict: bool, label: str = "") -> None:
    """Enter a limit, unless what follows waives it or, as in "paid tools excluded", turns it around."""
    later = _THEN.match(reading.query, match.end())
    if later and later["waived"]:
        reading.take(match.start(), later.end(), "waived", cut=True)
    elif later and (price.min is None or price.max is None):
        opposite = PriceRange(min=price.max, max=price.min, currency=price.currency)
        label = {"free": "not free", "not free": "free"}.get(label, "")
        limit(reading, (match.start(), later.end()), opposite, not strict, label)
    else:
        limit(reading, match.span(), price, strict, label)


def read(reading: Reading) -> None:
    # In a few words to a catalog with prices, any sum of money is a budget.
    budget = [_BUDGET] if reading.index.has_prices and reading.short else []
    for pattern, bounds, strict in _FORMS + budget:
        for match, _, stop in reading.matches(pattern):
            if _is_price(reading, match, stop):
                try:
                    amounts = sorted(money.monthly(number(amount), match[0]) for amount in match.groups())
                except ValueError:
                    continue
                price = PriceRange(
                    **dict(zip(bounds, amounts, strict=True)), currency=money.currency_in(match[0])
                )
                _state(reading, match, price, strict)
    for match, first, stop in reading.matches(_FREE):
        if not (match["paid"] or match["sure"] or _is_about_price(reading, first, stop)):
            continue
        if match["paid"] or match[0].lower() == "paid":
            _state(reading, match, PriceRange(min=0), strict=True, label="not free")
        else:
            _state(reading, match, PriceRange(max=0), strict=False, label="free")
