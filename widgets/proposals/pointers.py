"""An argument that names a row: from a persona's words to the row, and from the row to the value."""

import re
from dataclasses import dataclass, field

from samepage_core.english.text import split, terms
from samepage_core.errors import Conflict, NotFound
from uistate.wording import words

from .rows import Cell, Row, mentioned

OFFERED = 5
_NUMBERED = re.compile(r"([^\W\d]+) (?:#|no\.? |number )?0*(\d+)\b")


@dataclass(frozen=True)
class Target:
    """A row, and what the argument is given for it."""

    name: str
    value: Cell
    # The names of the records that hold it.
    parents: tuple[str, ...]
    # The words that named it, and all else that it holds.
    said: str = field(compare=False)
    about: str = field(compare=False)


def _about(row: Row) -> str:
    return f"id number {row.table} {row.cells}"


@dataclass(frozen=True)
class Pointer:
    """What the argument is given for each row that it may name. Without rows, nothing can be proposed."""

    values: dict[Row, Cell]

    def holding(self, value: object) -> list[Row]:
        return [row for row, own in self.values.items() if str(own) == str(value)]

    def _target(self, rows: list[Row], said: str) -> Target | None:
        """None unless one value stands for all of these rows, and for no row of another name or record."""
        if len({self.values[row] for row in rows}) != 1:
            return None
        row, value = rows[0], self.values[rows[0]]
        twins = self.holding(value)
        homes = {tuple(parent.name for parent in twin.parents if parent.name) for twin in twins} - {()}
        if len(homes) > 1 or any(twin.name != row.name for twin in twins):
            return None
        return Target(row.name, value, next(iter(homes), ()), said, _about(row))

    def _confirmed(self, target: Target) -> Target:
        """A reply may take a while between naming a row and proposing."""
        if target != self._target(self.holding(target.value), ""):
            raise Conflict(f"“{target.name}” is no longer on the screen, so nothing was proposed.")
        return target

    def named_in(self, request: str, parameter: str) -> Target | None:
        """The one row that a user's words name. In "refund 3041 on order 77", that can only be 77."""
        found = mentioned(list(self.values), request)
        said = next(iter(found.values()), "")
        nouns = set(terms(" ".join([words(parameter), *(words(row.table[-1]) for row in found)])))
        for noun, number in _NUMBERED.findall(request) if said.isdecimal() else ():
            if nouns.intersection(terms(noun)) and number != said:
                return None
        return self._target(list(found), said)

    def find(self, given: object, question: str) -> Target:
        """`given` is a name, a number as shown, or a key. A number from the user's `question` is no key."""
        if isinstance(given, Target):
            return self._confirmed(given)
        text = str(given).strip()
        rows = mentioned(list(self.values), text)
        fitting = [row for row in rows if set(terms(text)) <= set(terms(_about(row)))]
        if not text.isdecimal():
            fitting += self.holding(text)
        elif text not in split(question):
            # Never a place, which a persona may count from 0 or from 1.
            fitting += [
                row for row in self.holding(text) if self.values[row] in row.held(row.keys + row.naming)
            ]
        if not fitting:
            raise NotFound(f"Nothing on the screen is known as “{text[:100]}”, so nothing was proposed.")
        if target := self._target(fitting, text):
            return target
        names = " or ".join(list(dict.fromkeys(f"“{row.name}”" for row in fitting))[:OFFERED])
        raise Conflict(f"“{text[:100]}” is not one row, so nothing was proposed. It fits {names}.")
