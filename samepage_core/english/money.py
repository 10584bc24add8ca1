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
    "CAD": r"ca?\$|cad",
    "AUD": r"au?\$|aud",
    "BRL": r"r\$|brl",
    "PLN": r"zł|pln",
    "SEK": r"sek",
    "CNY": r"cny|rmb|yuan",
}
SYMBOLS = {"USD": "$", "EUR": "€", "GBP": "£", "JPY": "¥", "INR": "₹"}
CURRENCY = rf"(?<![a-z])(?:{'|'.join(CURRENCIES.values())})(?![a-z])"
MONTHS = {r"year|yr|annu": 12, r"quarter": 3, r"week": 12 / 52, r"da(?:y|ily)": 12 / 365}
PERIOD = (
    r"(?:(?:/|\b(?:per|an?|each|every)\s)\s?(?:month|mo|year|yr|annum|week|day)|monthly|yearly|annually)\b"
)
_SEAT = r"(?:/|\bper\s)\s?(?:user|seat|person|member)\b"
BILLING = rf"(?:\s?(?:{_SEAT}|{PERIOD})){{0,2}}"


def currency_in(text: str) -> str | None:
    found = re.search(CURRENCY, unicodedata.normalize("NFKC", text), re.I)
    codes = (code for code, names in CURRENCIES.items() if found and re.fullmatch(names, found[0], re.I))
    return next(codes, None)


def code(currency: str) -> str:
    return currency_in(currency) or currency.strip().upper()


def monthly(amount: float, period: str) -> float:
    months = next((count for name, count in MONTHS.items() if re.search(name, period, re.I)), 1)
    return round(amount / months, 4)


def digits(text: str) -> str:
    """A price without its currency, billing period and spacing."""
    plain = unicodedata.normalize("NFKC", text)
    return re.sub(rf"{CURRENCY}|{PERIOD}|{_SEAT}|^from\b|[\s'’]|[.,]-$|\+$", "", plain, flags=re.I)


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
