"""The attributes that hold numbers or dates, which a query can put a limit on."""

import re
from array import array
from collections import Counter, defaultdict

from samepage_core.english import text
from uistate.wording import words

from ..catalog.entries import Entry

_NUMBER = re.compile(r"-?(?:\d{1,15}|\d{1,3}(?:,\d{3}){1,4})(?:\.\d{1,15})?")
_DATE = re.compile(r"(\d{4})-(\d\d)-(\d\d)(?!\d)")
# Some version strings look like numbers, so most of an attribute's values must.
LEAST_SHARE = 0.8
SHORTEST_PREFIX = 4


class Measures:
    """A date is held as the number YYYYMMDD."""

    def __init__(self) -> None:
        self._columns: dict[tuple[str, bool], tuple[array[int], array[float]]] = defaultdict(
            lambda: (array("I"), array("d"))
        )
        self._filled: Counter[str] = Counter()

    def add(self, row: int, entry: Entry) -> None:
        for name, value in entry.attributes.items():
            self._filled[name] += bool(value)
            if isinstance(value, str) and ((day := _DATE.match(value)) or _NUMBER.fullmatch(value)):
                rows, amounts = self._columns[name, bool(day)]
                rows.append(row)
                amounts.append(float("".join(day.groups()) if day else value.replace(",", "")))

    def named(self, word: str, dated: bool) -> str | None:
        """The attribute with this word in its name, or else its start, as `stars` is of `stargazers`."""
        stem = text.stem(word.lower())
        fitting = [
            (own != stem, len(name), name)
            for (name, is_date), (rows, _) in self._columns.items()
            if is_date == dated and len(rows) >= LEAST_SHARE * self._filled[name]
            for own in text.stems([name.lower(), *text.content_words(words(name))])
            if own == stem or (len(stem) >= SHORTEST_PREFIX and own.startswith(stem))
        ]
        return min(fitting)[2] if fitting else None

    def between(self, name: str, dated: bool, low: float, high: float) -> list[int]:
        return [row for row, amount in zip(*self._columns[name, dated], strict=True) if low <= amount <= high]

    def estimated_bytes(self) -> int:
        return 12 * sum(len(rows) for rows, _ in self._columns.values())
