"""Amounts, currencies and billing periods as people write them, in files and in queries."""

import re
import unicodedata

CURRENCIES = {
    "USD": r"us\$|\$|usd|dollars?|bucks?",
    "EUR": r"€|eur|euros?",
    "GBP": r"£|gbp|pounds?",
    "JPY": r"¥|jpy|yen",
    "INR": r"₹|inr|rupees?",
    "CHF": r"chf|francs?",
    "CAD": r"ca?\$|cad|canadian dollars?",
    "AUD": r"au?\$|aud|australian dollars?",
    "BRL": r"r\$|brl",
    "PLN": r"zł|pln",
    "SEK": r"sek",
    "CNY": r"cny|rmb|yuan",
    "NZD": r"nz\$|nzd|new zealand dollars?",
    "HKD": r"hk\$|hkd|hong kong dollars?",
    "SGD": r"sg?\$|sgd|singapore dollars?",
    "TWD": r"nt\$|twd",
    "MXN": r"mx\$|mxn",
    **{code: code.lower() for code in ("CLP", "CZK", "DKK", "HUF", "KRW", "NOK", "ZAR")},
    # In small letters, these are words.
    **{code: f"(?-i:{code})" for code in ("ARS", "COP")},
}
# Several currencies go by these.
SHARED_SIGN = r"\$|¥|dollars?|bucks?"
SYMBOLS = {"USD": "$", "EUR": "€", "GBP": "£", "JPY": "¥", "INR": "₹"}
CURRENCY = rf"(?<![a-z])(?:{'|'.join(CURRENCIES.values())})(?![a-z])"
# The months in a period, by its unit and its adjective.
MONTHS = {
    ("month|mo", "monthly"): 1,
    ("year|yr|annum", r"yearly|annual(?:ly)?|p\.a"): 12,
    ("quarter", "quarterly"): 3,
    ("week|wk", "weekly"): 12 / 52,
    ("day", "daily"): 12 / 365,
}
_PER = r"(?:/\s?|\b(?:per|an?|each|every)\s)(?:(?:user|seat)\s)?"
ANY_PERIOD = "|".join(rf"{_PER}(?:{unit})\b|(?<![a-z])(?:{adjective})\b" for unit, adjective in MONTHS)
PERIOD = (
    r"(?:(?:/|\b(?:per|an?|each|every)\s)\s?(?:month|mo|year|yr|annum|week|day)|monthly|yearly|annually)\b"
)
_SEAT = r"(?:/|\bper\s)\s?(?:user|seat|person|member)\b"
BILLING = rf"(?:\s?(?:{_SEAT}|{PERIOD})){{0,2}}"


def currency_in(text: str, stated: str | None = None) -> str | None:
    """A bare `$` gives way to a code beside it, or to the currency that is `stated` elsewhere."""
    found = re.findall(CURRENCY, unicodedata.normalize("NFKC", text), re.I)
    exact = [name for name in found if not re.fullmatch(SHARED_SIGN, name, re.I)]
    if not found or (not exact and stated and stated not in SYMBOLS):
        return stated
    name = (exact or found)[0]
    return next((code for code, names in CURRENCIES.items() if re.fullmatch(names, name, re.I)), None)


def code(currency: str) -> str:
    return currency_in(currency) or currency.strip().upper()


def periods(text: str) -> set[float]:
    """The months of each period that is named. `per month` wins over a word such as `annually`."""
    stated = {count for (unit, _), count in MONTHS.items() if re.search(rf"{_PER}(?:{unit})\b", text, re.I)}
    return stated or {
        count for (_, word), count in MONTHS.items() if re.search(rf"(?<![a-z])(?:{word})\b", text, re.I)
    }


def monthly(amount: float, period: str) -> float:
    return round(amount / min(periods(period), default=1), 4)


def digits(text: str) -> str:
    """A price without its currency, billing period and spacing."""
    plain = unicodedata.normalize("NFKC", text)
    return re.sub(rf"{CURRENCY}|{ANY_PERIOD}|{_SEAT}|^from\b|[\s'’]|[.,]-$|\+$", "", plain, flags=re.I)


def decimal_mark(number: str) -> str | None:
    """The decimal mark that a number gives away. `1,234` gives none away."""
    marks = re.findall(r"[.,]", number)
    if not marks or re.fullmatch(r"[1-9]\d{0,2}[.,]\d{3}", number):
        return None
    if len(marks) > 1 and len(set(marks)) == 1:
        return "," if marks[0] == "." else "."
    return marks[-1]


def to_number(number: str, mark: str) -> float:
    grouping = "," if mark == "." else "."
    whole, _, fraction = number.partition(mark)
    if grouping in whole and not re.fullmatch(r"\d{1,3}(?:[.,]\d{2,3})*[.,]\d{3}", whole):
        raise ValueError(number)
    return float(f"{whole.replace(grouping, '')}.{fraction}" if fraction else whole.replace(grouping, ""))


def spell(amount: float, currency: str | None) -> str:
    number = f"{amount:,.2f}".removesuffix(".00")
    return f"{SYMBOLS[currency]}{number}" if currency in SYMBOLS else f"{number} {currency or ''}".strip()
