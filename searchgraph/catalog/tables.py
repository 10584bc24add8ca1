"""Which rows of a CSV file or a sheet are the header, records, and neither."""

import math
import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, islice
from typing import NamedTuple

from samepage_core.english import money
from samepage_core.errors import Refused

from .entries import Cells, Row, column

HEADER_WITHIN = 30
# Unlike `Tool` or `Product`, these are hardly ever a cell's value.
PLAIN_HEADING = re.compile(r"(?:^|[\s_])(?:id|name)\b", re.I)
TOTAL = re.compile(r"(?P<sure>(?:grand |sub-?)totals?:?|(?:totals?|sum):)|totals?|sum", re.I)
# Around a table that was copied from a chat or a README.
MARKDOWN_FENCE = re.compile(r"`{3,}|~{3,}")


class Header(NamedTuple):
    at: int
    texts: list[str]

    @property
    def width(self) -> int:
        return sum(map(bool, self.texts))

    @property
    def score(self) -> int:
        return len(known_columns(self.texts))

    @property
    def is_plain(self) -> bool:
        return any(column(text) in ("id", "name") and PLAIN_HEADING.search(text) for text in self.texts)


def known_columns(headings: Iterable[str]) -> set[str]:
    """None at all unless one of them identifies a record."""
    named = {field for heading in headings if (field := column(heading))}
    return named if named & {"id", "name"} else set()


def _texts(cells: Sequence[object]) -> list[str]:
    return [str(cell).strip() for cell in cells]


def has_text(cells: Sequence[object]) -> bool:
    return any(_texts(cells))


def possible_headers(rows: Iterable[Sequence[object]]) -> Iterator[Header]:
    widest = 1
    for at, cells in enumerate(islice(rows, HEADER_WITHIN)):
        row = Header(at, _texts(cells))
        # Below a row that is as wide, a cell such as `Tool` is a value.
        if row.score and (row.is_plain or row.width > widest or widest == 1):
            yield row
        widest = max(widest, row.width)


def likeliest(headers: Iterable[Header]) -> Header:
    """The first, unless it is a caption such as `Title, Our tools` above a wider one."""
    ordered = sorted(headers, key=lambda header: (header.at, -header.score, -header.width))
    if not ordered:
        raise Refused("No header row was found. It needs a name column, and usually id and description.")
    first = ordered[0]
    if first.is_plain or first.width > 2:
        return first
    wider = (row for row in ordered if row.width > first.width and (row.is_plain or first.width == 1))
    return next(wider, first)


def _is_another_header(texts: list[str], header: Header) -> bool:
    row = Header(0, texts)
    if row.score > 1 and row.is_plain:
        return True
    return row.width > 1 and set(texts) - {""} == set(header.texts) - {""}


def _number(text: str) -> float | None:
    digits = money.digits(text)
    try:
        return money.to_number(digits, money.decimal_mark(digits) or ",")
    except ValueError:
        return None


def _is_total(texts: list[str], above: list[list[str]], is_last: bool) -> bool:
    """A record may be called Total or Sum too. It has words, or numbers that are no sums."""
    label, *others = [(place, text) for place, text in enumerate(texts) if text]
    numbers = {place: _number(text) for place, text in others}
    if (found := TOTAL.fullmatch(label[1])) and found["sure"]:
        return True
    if not numbers or None in numbers.values():
        return False
    if is_last and label[0] + 1 not in numbers:
        return True
    return any(
        math.isclose(number, sum(_number(row[place]) or 0 for row in above if place < len(row)))
        for place, number in numbers.items()
        if number
    )


def _body(rows: Iterable[Sequence[object]], start: int) -> list[tuple[int, list[str]]]:
    """The rows that have text, with their numbers, up to a closing fence."""
    filled = [(number, texts) for number, texts in enumerate(map(_texts, rows), start) if any(texts)]
    for index, (_, texts) in enumerate(filled):
        if MARKDOWN_FENCE.fullmatch("".join(texts)):
            for number, _ in filled[index + 1 :]:
                raise Refused(
                    f"Row {number} comes after the Markdown fence that ends the table. Remove either."
                )
            return filled[:index]
    return filled


def read(rows: Iterator[Sequence[object]]) -> Iterator[Row]:
    top = list(islice(rows, HEADER_WITHIN))
    header = likeliest(possible_headers(top))
    names = [name or f"Column {number}" for number, name in enumerate(header.texts, 1)]
    if repeated := next((name for name in header.texts if name and names.count(name) > 1), None):
        raise Refused(f"The header has “{repeated}” twice.")
    yield from (
        (f"Row {number}", None) for number, cells in enumerate(top[: header.at], 1) if has_text(cells)
    )
    # A short row says nothing about its last columns, but it must not pass for one that needs no id.
    no_id: Cells = {name: "" for name in names if column(name) == "id"}
    folded = [text.casefold() for text in header.texts]
    below = list(chain(top[header.at + 1 :], rows))
    body = _body(below, header.at + 2)
    above: list[list[str]] = []
    for number, texts in body:
        if not any(text.strip("-=_") for text in texts) or [text.casefold() for text in texts] == folded:
            yield f"Row {number}", None
        elif _is_another_header(texts, header):
            raise Refused(f"Row {number} is a second header, after row {header.at + 1}. Keep one of them.")
        elif any(texts[len(names) :]):
            raise Refused(
                f"Row {number} has more cells than the header, row {header.at + 1}. "
                "Remove that row if it is a title, or else quote text that holds the separator."
            )
        elif TOTAL.fullmatch(next(filter(None, texts))) and _is_total(texts, above, number == body[-1][0]):
            above = []
            yield f"Row {number}", None
        else:
            above.append(texts)
            yield f"Row {number}", no_id | dict(zip(names, below[number - header.at - 2], strict=False))
