"""An argument that names a row: from a persona's words to the row, and from the row to the value."""

from collections import defaultdict
from dataclasses import dataclass, field

from samepage_core.english.text import split
from samepage_core.errors import Conflict, NotFound

from .rows import Cell, Cells, Row, is_key, mentioned, nouns

CHANGED = "What this was meant for has changed or is no longer on the screen, so nothing was done. Ask again."
OFFERED = 5


@dataclass(frozen=True)
class Target:
    """A row, known by what does not change when its list is reordered."""

    name: str
    identity: Cells
    # The words that named it, and all else that it holds.
    said: str = field(default="", compare=False)
    about: str = field(default="", compare=False)


class Pointer:
    """An argument that names one of `rows`. Without rows, it names something that is not shared.

    It holds a row's cell in `columns`. Where there are several, a row can be named only if they agree.
    With `passed`, only those values may be given.
    """

    def __init__(self, rows: list[Row], columns: list[str], passed: set[str] | None = None) -> None:
        self.rows, self.columns, self.passed = rows, columns, passed
        self._holding: dict[str, list[Row]] = defaultdict(list)
        for row in rows:
            self._holding[str(self._held(row))].append(row)

    def _held(self, row: Row) -> Cell | None:
        held = [row.cells.get(column) for column in self.columns]
        return held[0] if len(set(map(str, held))) == 1 else None

    def _value(self, rows: list[Row]) -> Cell | None:
        """None unless one value stands for all of these rows, and for no other."""
        values = [self._held(row) for row in rows]
        if len(set(values)) != 1 or (self.passed and str(values[0]) not in self.passed):
            return None
        twins = [twin for twin in self._holding[str(values[0])] if twin.table == rows[0].table]
        return values[0] if all(twin.content == rows[0].content for twin in twins) else None

    def _target(self, rows: list[Row], said: str) -> Target | None:
        if self._value(rows) is None:
            return None
        row = rows[0]
        keys = {name: cell for name, cell in row.content.items() if is_key(name) or name in self.columns}
        return Target(row.name, row.naming | keys, said, f"id number {row.table} {row.content}")

    def named_in(self, request: str) -> Target | None:
        """The one row that a user's words name."""
        found = mentioned(self.rows, request)
        return self._target(list(found), next(iter(found.values()), ""))

    def _shown_as(self, text: str) -> list[Row]:
        if named := [row for row in self.rows if row.name.casefold() == text.casefold()]:
            return named
        rows = mentioned(self.rows, text)
        return [row for row in rows if nouns(text) <= nouns(f"id {row.table} {row.content}")]

    def find(self, given: object, question: str) -> Target:
        """`given` is a name, a number as shown, or a key. A number from the user's `question` is no key."""
        text = str(given).strip()
        rows, shown = self._holding.get(text, []), self._shown_as(text)
        if text.isdecimal() and text in split(question):
            meant = mentioned(self.rows, question)
            rows = [row for row in rows + shown if row in meant] or shown
        elif text.isdecimal() or not rows:
            rows = rows + shown
        if not rows:
            raise NotFound(f"Nothing on the screen is known as “{text[:100]}”, so nothing was proposed.")
        if target := self._target(rows, text):
            return target
        names = " or ".join(list(dict.fromkeys(f"“{row.name}”" for row in rows))[:OFFERED])
        raise Conflict(
            f"“{text[:100]}” does not single out one row, so nothing was proposed. It fits {names}."
        )

    def value_of(self, identity: Cells) -> Cell:
        """What stands for that row now."""
        value = self._value([row for row in self.rows if identity.items() <= row.cells.items()])
        if value is None:
            raise Conflict(CHANGED)
        return value
