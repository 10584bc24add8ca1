"""The words by which a question and a cell are compared."""

import re
from functools import lru_cache

from samepage_core.english.text import fold, stems

from .clock import MONTHS, WEEKDAYS

TOKEN = re.compile(r"\d+(?:[.,]\d+)*(?:(?:st|nd|rd|th)\b)?|[^\W\d_]+(?:(?:\+\+|#)(?!\w))?")
CARDINALS = [
    "zero",
    "one",
    "two",
    "three",
    "four",
    "five",
    "six",
    "seven",
    "eight",
    "nine",
    "ten",
    "eleven",
    "twelve",
]
ORDINALS = [
    "zeroth",
    "first",
    "second",
    "third",
    "fourth",
    "fifth",
    "sixth",
    "seventh",
    "eighth",
    "ninth",
    "tenth",
]
_IRREGULAR = (
    "won:win lost:lose loss:lose losses:lose paid:pay sent:send sold:sell bought:buy built:build made:make "
    "ran:run spent:spend took:take taken:take wrote:write written:write chose:choose chosen:choose held:hold "
    "drew:draw drawn:draw began:begin people:person children:child colour:color favourite:favorite "
    "qty:quantity i:you me:you my:you mine:you your:you"
)
_SAME = dict(pair.split(":") for pair in _IRREGULAR.split())
_SAME |= {word: str(number) for spelt in (CARDINALS, ORDINALS) for number, word in enumerate(spelt)}
_SAME |= {name[:3].lower(): name.lower() for name in MONTHS + WEEKDAYS}


@lru_cache(maxsize=50_000)
def term_of(token: str) -> str:
    """ "3rd", "03" and "three" are one term, and so are "pays" and "paid"."""
    if token[0].isdigit():
        return re.sub(r"^0+(?=\d)|,(?=\d{3})|\.0+$|[a-z]", "", token)
    return stems([_SAME.get(token, token)])[0]


def spellings_of(term: str) -> list[str]:
    """Every word that has this term begins with one of these. A stem may end as its word does not."""
    beginning = term if term[0].isdigit() else re.sub(r"(?<=b)le?$|(?<=.)(?:ie|[eiy])$", "", term)
    return [beginning, *(word for word in _SAME if term_of(word) == term)]


def tokens(text: str) -> list[str]:
    return TOKEN.findall(fold(text))


@lru_cache(maxsize=50_000)
def _terms(text: str) -> tuple[str, ...]:
    return tuple(map(term_of, tokens(text)))


def terms(text: str) -> tuple[str, ...]:
    """Only short texts are remembered."""
    return _terms(text) if len(text) < 100 else tuple(map(term_of, tokens(text)))
