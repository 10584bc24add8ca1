"""What an action's arguments are given. An argument's name says which field of a row it holds.

The widget's controls rule a reading out, and give one only if each stands beside its own row. The danger is a
number: the user means the one that is shown, and the action may take it for a key. So a number that no row
stands behind must be an amount or typed.
"""

import re

from bs4 import BeautifulSoup, Tag

from samepage_core.english.text import stem, wordset
from uistate.wording import NAME_FIELDS, words

from .rows import CODES, KEYS, Cell, Row, last_word

Values = dict[Row, Cell]

# An action that starts with such a word takes any text.
SEARCHING = wordset("find search look")
LOOKING = SEARCHING | wordset("open go show view filter sort")
ADDING = wordset("add create new insert append put enter type write save log record submit invite tag")
ANY_TEXT = LOOKING | ADDING | wordset("set send post say ask reply comment play guess")
AMOUNTS = wordset("""
    amount count quantity total price percent limit size rating stars score degrees temperature volume
    seconds minutes hours days weeks months years
""")
TEXTS = {*NAME_FIELDS, "query", "text"}

CALLERS = ("sp-click", "sp-submit", "sp-change", "sp-input", "sp-action")
CHOICES = ("hidden", "radio", "checkbox", "submit")


def verb_of(action: str) -> str:
    return words(action).partition(" ")[0]


def is_number(value: object) -> bool:
    return bool(re.fullmatch(r"[#-]?\d+", str(value).strip()))


def could_be_a_key(name: str, value: object, *, among_rows: bool) -> bool:
    if isinstance(value, dict):
        return any(could_be_a_key(key, item, among_rows=among_rows) for key, item in value.items())
    if isinstance(value, list):
        return any(could_be_a_key(name.removesuffix("s"), item, among_rows=among_rows) for item in value)
    tail = last_word(name)
    return tail in KEYS or (among_rows and is_number(value) and tail not in AMOUNTS | TEXTS)


def _shown(row: Row) -> str:
    return str(row.cells[row.naming[0]])


class Controls:
    """What buttons, hidden inputs and options have `passed` to an argument, and whether it is `typed`."""

    def __init__(self, page: BeautifulSoup, action: str, argument: str) -> None:
        fixed = f"sp-value-{argument.replace('_', '-')}"
        calls = ", ".join(f'[{name}="{action}"]' for name in CALLERS)
        callers = f':is({calls}, form:has([sp-action="{action}"]))'
        passing: list[tuple[Tag, object]] = []
        self.typed = False
        for element in page.select(f"{callers}, {callers} *"):
            if element.has_attr(fixed):
                passing.append((element, element[fixed]))
            elif element.get("name") != argument:
                continue
            elif element.name == "select":
                passing += [(option, option.get("value", option.text)) for option in element.select("option")]
            elif element.name == "button" or element.get("type") in CHOICES:
                passing.append((element, element.get("value")))
            else:
                self.typed = True
        self._passing = [(element, str(value)) for element, value in passing if value]
        self.passed = list(dict.fromkeys(value for _, value in self._passing))

    def stand_beside(self, values: Values) -> bool:
        """Whether each shares an element with its row's name, and with no other row's control.

        Nor may that element show a row that has no control, as the whole page around a lone control does.
        """
        named = {str(value): _shown(row) for row, value in values.items()}
        if not self.passed or not named.keys() >= set(self.passed):
            return False
        bare = set(named.values()) - {named[value] for value in self.passed}
        within: dict[int, set[str]] = {}
        for element, value in self._passing:
            for holder in element.self_and_parents:
                within.setdefault(id(holder), set()).add(value)

        def shows(text: str, name: str) -> bool:
            return name in text and not any(other in text for other in bare if other not in name)

        return all(
            any(
                shows(tag.text, named[value])
                for tag in element.self_and_parents
                if within[id(tag)] == {value}
            )
            for element, value in self._passing
        )

    def narrow(self, keys: Values) -> Values:
        """If they pass keys, only the rows that they stand beside. Numbers from two tables often coincide."""
        if not self.passed:
            return keys
        passed = set(self.passed) if self.stand_beside(keys) else set()
        return {row: key for row, key in keys.items() if str(key) in passed}

    def bear_out(self, values: Values) -> bool:
        """Whether they pass these values, and not the rows' places or another of their fields."""
        own = [str(value) for value in values.values()]
        columns = {column for row in values for column in row.cells}
        others = [[str(row.cells.get(column)) for row in values] for column in columns]
        others.append([str(row.place) for row in values])
        return self.passed == own or (set(self.passed) <= set(own) and self.passed not in others)


def _called(noun: str, rows: list[Row]) -> list[Row]:
    """For "order", the rows of `orders` and of `open_orders`."""
    return [row for row in rows if stem(last_word(row.table[-1])) == stem(last_word(noun))]


def _cells(rows: list[Row], columns: set[str]) -> Values:
    """A row with two of the columns is in doubt, as one with both `id` and `order_id` is."""
    return {row: held[0] for row in rows if len(held := row.held(columns)) == 1}


def keys(name: str, rows: list[Row], controls: Controls, label: str, *, all_shared: bool) -> Values:
    """Each list numbers its own rows, so a key is from the list that it names, or the only one that fits."""
    noun, _, tail = words(name).rpartition(" ")
    columns = {words(name), "uuid"} if tail == "uuid" else {words(name), "id", "pk"}
    if called := _called(noun, rows):
        return controls.narrow(_cells(called, columns))
    # In a widget labelled Orders, any list may hold orders. In one labelled Order, it holds something else.
    if noun and f"{noun}s" not in words(label):
        rows = [row for row in rows if words(name) in row.keys]
    fitting = []
    for table in {row.table for row in rows}:
        if values := controls.narrow(_cells([row for row in rows if row.table == table], columns)):
            fitting.append(values)
    return fitting[0] if len(fitting) == 1 and all_shared else {}


def _places(rows: list[Row], first: int = 0) -> Values:
    return {row: row.place - 1 + first for row in rows}


def passed_by(controls: Controls, lists: list[list[Row]]) -> Values:
    """The keys or places of the one list that the controls stand beside."""
    fitting = []
    for rows in lists:
        if len(set(map(_shown, rows))) == len(rows) == len(controls.passed):
            readings = [_cells(rows, {"id", "pk"}), _places(rows), _places(rows, first=1)]
            fitting += [values for values in readings if controls.stand_beside(values)][:1]
    # A lone control stands beside everything on its page.
    return fitting[0] if len(fitting) == 1 and (len(controls.passed) > 1 or len(lists) == 1) else {}


def numbered(name: str, rows: list[Row], controls: Controls, *, is_text: bool) -> Values | None:
    """An `order` is a key of `orders`, unless no control says so and it could be their number too."""
    called = _called(name, rows)
    if any(map(is_number, controls.passed)):
        return controls.narrow(_cells(called, {"id", "pk"}))
    has_numbers = any(is_number(code) for row in called for code in row.held(row.codes))
    return None if is_text or has_numbers else _cells(called, {"id", "pk"}) or None


def names(name: str, rows: list[Row], controls: Controls) -> Values:
    """Unlike a key, a name or a code is on the card, and so it may come from any list."""
    called = _called(name, rows)
    rows = called or rows
    own = _cells(rows, {words(name), last_word(name)})
    if called or controls.passed:
        return own or {row: row.cells[row.names[0]] for row in rows if row.names}
    return own if last_word(name) in {*TEXTS, *CODES} else {}
