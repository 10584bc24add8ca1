"""Counting, quoting and cutting the text of a prompt."""

import math
from collections.abc import Sequence
from itertools import accumulate

import orjson

CUT = " (The rest was left out for length.)"


def count_tokens(text: str) -> int:
    """An estimate that errs high for English. Each provider has a tokenizer of its own."""
    return math.ceil(len(text.encode()) / 3.5)


def quote(text: str) -> str:
    """As a JSON string, text can hold no line break or bare quote, so it cannot pose as our own lines."""
    return orjson.dumps(text).decode().translate({0x85: " ", 0x2028: " ", 0x2029: " "})


def fitting(lines: Sequence[str], tokens: float) -> Sequence[str]:
    """As many of the first lines as fit."""
    totals = accumulate(count_tokens(line) + 1 for line in lines)
    return lines[: sum(total <= tokens for total in totals)]


def clipped(text: str, tokens: float, *, quoted: bool = False) -> str:
    """Cut before quoting, so that the quotation is always closed."""
    wrap = quote if quoted else str
    if count_tokens(wrap(text)) <= tokens:
        return wrap(text)
    while text and (length := count_tokens(wrap(text) + CUT)) > tokens:
        text = text[: int(len(text) * 0.98 * max(tokens, 0) / length)]
    return wrap(text) + CUT
