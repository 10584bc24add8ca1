"""Rows, cells and filters as English phrases."""

import re
from collections.abc import Sequence

from samepage_core.english.text import listing
from uistate.wording import NAME_FIELDS

from .cells import BLANK
from .clock import DAY, MONTHS, Clock, moment_of
from .queries import POSITIONS, Filter, Rows, size_of
from .tables import Column, Table

MAX_VALUE_CHARS = 130
MAX_SERIES_CHARS = 150
_COMPARED = {"<": "under", "<=": "of at most", ">": "over", ">=": "of at least"}
_DATED = {"<": "before", "<=": "no later than", ">": "after", ">=": "no earlier than"}
_PLACED = {"before": "before", "after": "after", "previous": "just before", "next": "just after"}
# A flag's name that ends so can follow "is", as in "the door is locked".
_PREDICATE = re.compile(
    r"(?P<subject>.*?) ?\b(?:is )?(?P<state>(?:in|on|out of|up to) \w+"
    r"|\w{2,}(?:ed(?: (?:in|up|out|on))?|able|ive|ible)|met|\w*paid|on|off"
    r"|online|offline|open|done|(?:un)?read|(?:over)?due|ready|valid|free|public|private"
    r"|urgent|sent|sold out|busy"
    r"|complete|healthy|full|empty|hidden|live|dirty|running|playing|pending|charging|present|late|won|lost|ok)"
)
_NO_NOUN = re.compile(
    r"\b(?:at|on|by|to|in|from|until|since|like)$|^(?:\w{2,}[^e]ed|due|spent|paid|sent|sold|won|lost)$"
)
# And such a name can be the verb of a clause, as in "the bins are assigned to Dad".
_RELATION = re.compile(
    r"(?:(?:\w{2,}[^e]ed|due|sent|lent|sold|paid|made|written) )?(?:at|on|by|to|in|from)|due"
)


def _head(noun: str) -> str:
    """Without what follows the noun itself, as in "tickets assigned to you"."""
    return re.split(r" of |(?<=\w{3}s) (?:by|in|for|to|with|that|you|on|from|\w+ed)\b", noun, maxsplit=1)[0]


def is_plural(noun: str) -> bool:
    return bool(re.search(r"[^siu]s$|^people$|^children$", _head(noun)))


def singular(noun: str) -> str:
    if not is_plural(noun) or noun in ("people", "children"):
        return {"people": "person", "children": "child"}.get(noun, noun)
    head = _head(noun)
    one = re.sub(r"ies$", "y", head) if head.endswith("ies") else re.sub(r"(?<=x|h|s)es$|s$", "", head)
    return one + noun.removeprefix(head)


def plural_of(table: Table) -> str:
    return table.title if is_plural(table.title) else f"{table.title} entries"


def as_a_noun(heading: str) -> str:
    return f"“{heading}”" if _NO_NOUN.search(heading) else heading


def be(many: bool) -> str:
    return "are" if many else "is"


def clip(text: str, room: int = MAX_VALUE_CHARS) -> str:
    return text if len(text) <= room else text[: room - 1].rstrip() + "…"


def series(items: Sequence[str], room: int = MAX_SERIES_CHARS, size: int = 0) -> str:
    """As many as fit, and how many more. `size` is how many there are, if `items` are only the first."""
    shown: list[str] = []
    for item in items:
        if shown and len(", ".join([*shown, item])) > room:
            break
        shown.append(clip(item, room))
    more = max(size, len(items)) - len(shown)
    return f"{', '.join(shown)} and {more} more" if more else listing(shown)


def amount(column: Column | None, number: float) -> str:
    digits = f"{number:.2f}" if abs(number) >= 0.1 else f"{number:.4f}"
    if float(digits).is_integer() or not column or column.form == "{}":
        digits = digits.rstrip("0").removesuffix(".")
    if column and column.kind == "time":
        return f"{int(number // 60)}:{round(number % 60, 2):02g}"
    return column.form.replace("{}", digits) if column else digits


def value(column: Column, row: int) -> str:
    cell = column.cells[row]
    if column.kind == "number" and cell.number is not None and re.fullmatch(r"[-\d.]+", cell.text):
        return column.form.replace("{}", cell.text)
    return clip(cell.spelt or cell.text)


def name(table: Table, row: int) -> str:
    key, noun = table.key, singular(table.title)
    if not key.cells[row].text:
        return key.cells[row].spelt or f"{noun} {row + 1}"
    if key.kind == "number" and key.heading not in NAME_FIELDS:
        numbered = key.heading in ("id", "number", "no", "#")
        return f"{noun if numbered else key.heading} {value(key, row)}"
    return clip(value(key, row), 80)


def names(table: Table, rows: Rows, room: int = MAX_SERIES_CHARS) -> str:
    return series([name(table, row) for row in rows], room, size_of(rows))


def flagged(heading: str, on: bool, many: bool = False) -> str:
    """What follows a row's name: "is not paid", "has a garden", "has wifi on"."""
    have, denial = "have" if many else "has", "" if on else "not "
    if heading.startswith("has "):
        return f"{have} {'' if on else 'no '}{heading.removeprefix('has ')}"
    found = _PREDICATE.fullmatch(heading)
    if heading.startswith("is ") or (found and not found["subject"]):
        return f"{be(many)} {denial}{heading.removeprefix('is ')}"
    if found:
        return f"{have} {found['subject']} {denial}{found['state']}"
    if re.match(r"(?:needs|requires|allows|includes|supports) ", heading):
        return f"{'do' if many else 'does'} {denial}{heading.replace('s ', ' ', 1)}"
    return f"{have} {heading} set to {'yes' if on else 'no'}"


def _flag_of_record(table: Table, heading: str, on: bool) -> str:
    if heading.startswith("you "):
        return (
            heading
            if on
            else re.sub(
                r"^you (are )?", lambda found: "you are not " if found[1] else "you have not ", heading
            )
        )
    if heading.startswith("is your ") or " is " in heading:
        subject, _, state = f" {heading}".partition(" is ")
        return f"{f'the{subject}' if subject else 'it'} is {'' if on else 'not '}{state}"
    if " was " in heading:
        return f"the {heading if on else heading.replace(' was ', ' was not ', 1)}"
    found = _PREDICATE.fullmatch(heading)
    if found and found["subject"]:
        return f"{found['subject']} {be(is_plural(found['subject']))} {'' if on else 'not '}{found['state']}"
    if found or heading.startswith(("is ", "has ")):
        return f"the {table.title or table.label.lower()} {flagged(heading, on, is_plural(table.title))}"
    if " " in heading:
        return f"{heading}: {'yes' if on else 'no'}"
    return f"{heading} {be(is_plural(heading))} {'on' if on else 'off'}"


def _as_a_verb(heading: str, many: bool = False) -> str:
    if heading.startswith("has "):
        return heading.replace("has", "have", 1) if many else heading
    return f"{be(many)} {heading}" if _RELATION.fullmatch(heading) else ""


def fact(table: Table, column: Column, row: int) -> str:
    """One cell as a clause."""
    heading, cell = column.heading, column.cells[row]
    is_flag = column.kind == "flag" and cell.number is not None
    if table.is_record and is_flag:
        return _flag_of_record(table, heading, bool(cell.number))
    owner = table.title if table.is_record else name(table, row)
    if is_flag:
        return f"{owner} {flagged(heading, bool(cell.number))}"
    if not cell.text:
        return f"{owner} has no {heading}"
    shown = value(column, row)
    if not table.is_record and (verb := _as_a_verb(heading)):
        return f"{owner} {verb} {shown}"
    if owner and cell.text != BLANK and " " in heading and _RELATION.fullmatch(heading):
        return f"the {owner} {be(is_plural(owner))} {heading} {shown}"
    if table.is_record and heading == "turn" and column.kind == "text":
        owner = "your" if shown.lower() == "you" else shown.removesuffix("'s") + "'s"
        return f"it is {owner} turn"
    # A name such as "closes at" or "assigned to" is no noun.
    if _NO_NOUN.search(heading) or (column.kind in ("date", "time") and is_plural(heading)):
        return f"{owner}, {heading}: {shown}" if owner else f"{heading}: {shown}"
    subject = heading if heading.startswith("your ") else f"the {heading}"
    if owner and owner not in heading:
        subject = f"{subject} of {'the ' if table.is_record else ''}{owner}"
    return f"{subject} {be(is_plural(heading))} {shown}"


def _period(low: float, high: float, clock: Clock) -> str:
    first, last = moment_of(low), moment_of(high)
    if high - low < DAY:
        return f"on {clock.day(low)}"
    if first.day == 1 and first.year == last.year and moment_of(high + 1).day == 1:
        if first.month == last.month:
            return f"in {MONTHS[first.month - 1]} {first.year}"
        if (first.month, last.month) == (1, 12):
            return f"in {first.year}"
    return f"from {clock.day(low)} to {clock.day(high)}"


def _limit(column: Column, test: Filter, clock: Clock) -> str:
    if column.kind == "date":
        if test.test == "between":
            return _period(test.bounds[0], test.bounds[1], clock)
        midnight = test.bounds[0] % DAY in (0, DAY - 1)
        return (
            f"{_DATED[test.test]} {clock.day(test.bounds[0]) if midnight else clock.minute(test.bounds[0])}"
        )
    bounds = [amount(column, bound) for bound in test.bounds]
    if test.test == "between":
        return f"of {bounds[0]}" if bounds[0] == bounds[1] else f"from {bounds[0]} to {bounds[1]}"
    return f"{(_DATED if column.kind == 'time' or column.is_years else _COMPARED)[test.test]} {bounds[0]}"


def predicate(table: Table, test: Filter, many: bool, clock: Clock) -> str:
    """What a row that passes the filter does: "is ready", "has a price over 5"."""
    have = "have" if many else "has"
    anchor = " or ".join(clip(text, 40) for text in test.anchor.texts[:2]) if test.anchor else ""
    if test.test in POSITIONS:
        return f"{be(many)} listed {_PLACED[test.test]} {anchor}"
    column = table.columns[test.column]
    heading = column.heading
    if test.anchor:
        lower, higher = ("an earlier", "a later") if column.kind == "date" else ("a lower", "a higher")
        degree = {"<": lower, ">": higher}.get(test.test)
        return (
            f"{have} {degree} {heading} than {anchor}" if degree else f"{have} the same {heading} as {anchor}"
        )
    if test.test == "flag":
        return flagged(heading, not test.negated, many)
    if test.test == "empty" and " " in heading and _RELATION.fullmatch(heading):
        return f"{be(many)} {'' if test.negated else 'not '}{heading.split()[0]}"
    if test.test == "empty":
        return f"{have} {'any' if test.negated else 'no'} {heading}"
    if test.bounds:
        return f"{have} {heading} {_limit(column, test, clock)}"
    spelt = {cell.text: cell.spelt for cell in column.cells if cell.spelt}
    texts = listing([clip(spelt.get(text, text), 50) for text in test.texts[:4]], "or")
    if test.negated:
        have = "do not have" if many else "does not have"
    if test.test == "has":
        return f"{have} “{texts}” in the {heading}"
    if column.is_status or column.heading in NAME_FIELDS:
        return f"{be(many)} {'not ' if test.negated else ''}{texts}"
    if not test.negated and (verb := _as_a_verb(heading, many)):
        return f"{verb} {texts}"
    return f"{have} {heading if _NO_NOUN.search(heading) else f'the {heading}'} {texts}"
