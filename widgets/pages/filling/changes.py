"""One field's old and new value, as a card shows them and the browser applies them."""

import re
from contextlib import suppress
from datetime import date, time
from decimal import Decimal
from typing import Literal

from pydantic import BaseModel

from rag.tables.clock import Clock
from samepage_core.english.text import wordset
from samepage_core.errors import Refused
from samepage_core.redaction import MASK
from uistate.page import FormField, Page

from . import choices, dates, fields
from .fields import Found
from .names import terms

How = Literal["set", "add", "remove"]

MAX_CHANGES = 20
MAX_CHARS = 2000
YES = wordset("yes true on 1 checked ticked enabled selected")
NO = wordset("no false off 0 unchecked unticked disabled unselected")
_NUMBER = re.compile(
    r"[$€£¥]? ?(-?(?:\d{1,3}(?:,\d{3})+|\d{1,30})(?:\.\d+)?) ?(?:[%$€£]|dollars|euros|pounds|units)?"
)
_ISO = re.compile(r"(\d{4}-\d\d-\d\d)(?:[T ](\d\d:\d\d)(?::\d\d)?)?")


class Change(BaseModel):
    ref: int
    name: str
    old: bool | str
    new: bool | str
    # What the browser does with `new`. A "search" is for an option that only the browser can find.
    way: Literal["type", "append", "moment", "flag", "choose", "search"] = "type"
    # The options to choose, the text to append or the words to search for.
    parts: list[str] = []
    how: How = "set"
    # A date in words, so that a misread "next Friday" is seen.
    spelt: str = ""

    @property
    def is_needless(self) -> bool:
        return self.old == self.new and self.how == "set"

    @property
    def outcome(self) -> str:
        if self.way != "search" or not self.new:
            return shown(self.new) + (f" ({self.spelt})" if self.spelt else "")
        return f"the option that matches {shown(self.new)}"

    def in_words(self) -> str:
        if self.way == "search" and self.how != "set":
            return f"{self.name} by {'adding' if self.how == 'add' else 'removing'} {self.outcome}"
        return f"{self.name} from {shown(self.old)} to {self.outcome}"


def shown(value: bool | str) -> str:
    if isinstance(value, bool):
        return "ticked" if value else "unticked"
    return f"“{value[:200]}{'…' if len(value) > 200 else ''}”" if value else "empty"


def _change(found: Found, new: bool | str, **more: object) -> Change:
    return Change.model_validate(
        {"ref": found.field.ref, "name": found.name, "old": found.field.value, "new": new, **more}
    )


def _flag(found: Found, said: str) -> Change:
    word = said.lower()
    if word in YES | NO or not word:
        return _change(found, word in YES, way="flag")
    if terms(said) == found.label:
        return _change(found, True, way="flag")
    if terms(re.sub(r"^(?:not |non-?|un|in)", "", word)) == found.label:
        return _change(found, False, way="flag")
    raise Refused(f"{found.name} is a checkbox. It can be ticked or unticked.")


def number_in(said: str) -> str | None:
    if said.lower() in dates.COUNTS:
        return str(dates.COUNTS.index(said.lower()))
    return found[1].replace(",", "") if (found := _NUMBER.fullmatch(said)) else None


def _number(found: Found, said: str, how: How) -> Change:
    if (number := number_in(said)) is None:
        raise Refused(f"{found.name} takes a number, such as 12 or 12.5.")
    old = number_in(str(found.field.value))
    if how == "set":
        is_same = old is not None and Decimal(old) == Decimal(number)
        return _change(found, str(found.field.value) if is_same else number)
    if old is None or "%" in said:
        raise Refused(f"Tell me the number that {found.name} should be.")
    return _change(found, str(Decimal(old) + Decimal(number) * (1 if how == "add" else -1)))


def _choice(found: Found, said: str, how: How) -> Change:
    field = found.field
    if not said:
        blank = choices.blank(field)
        return _change(found, blank, way="choose", parts=[blank] if blank else [])
    if not choices.is_known_in_full(field):
        return _change(found, said, way="search", parts=[said], how=how)
    if field.kind == "choice":
        picked = choices.option(field, said)
        if how == "remove" and picked != field.value:
            raise Refused(f"{found.name} is not “{picked}”.")
        return (
            _choice(found, "", "set")
            if how == "remove"
            else _change(found, picked, way="choose", parts=[picked])
        )
    named = set(choices.several(field, said))
    if how != "set":
        now = set(choices.chosen(field))
        named = now | named if how == "add" else now - named
    parts = [option for option in field.options if option in named]
    return _change(found, ", ".join(parts), way="choose", parts=parts)


def _other_half(found: Found) -> Found | None:
    """The time that follows the date of a split date and time."""
    later = found.row[found.row.index(found.field) + 1 :]
    if later and later[0].kind == "time" and found.label - terms("date") <= terms(later[0].label):
        return Found(found.page, found.form, later[0])
    return None


def _clock_time(at: time) -> str:
    return at.isoformat("seconds" if at.second else "minutes")


def _moment(found: Found, when: dates.When, clock: Clock) -> list[Change]:
    field, (day, at) = found.field, when
    if field.kind == "time":
        if day or at is None:
            raise Refused(f"{found.name} takes a time, such as 14:30.")
        return [_change(found, _clock_time(at), way="moment")]
    if at is not None and (half := _other_half(found)):
        first = _moment(found, dates.When(day, None), clock) if day else []
        return [*first, _change(half, _clock_time(at), way="moment")]
    held = _ISO.fullmatch(str(field.value))
    if not (day := day or (date.fromisoformat(held[1]) if held else None)):
        raise Refused(f"Tell me the day for {found.name} too.")
    hours = _clock_time(at) if at is not None else (held and held[2]) or ""
    if field.kind == "datetime":
        hours = hours or "00:00"
    elif field.kind == "date" and at is not None and not (held and held[2]):
        raise Refused(f"{found.name} takes a day, and no time.")
    new = f"{day.isoformat()} {hours}".strip()
    if new == str(field.value).replace("T", " "):
        new = str(field.value)
    return [_change(found, new, way="moment", spelt=dates.spelt(day, clock))]


def holds_a_moment(field: FormField) -> bool:
    if field.kind == "text":
        return bool(terms(field.label) & fields.DATE_WORDS or _ISO.fullmatch(str(field.value)))
    return field.kind in ("date", "time", "datetime")


def _shifted(found: Found, said: str, how: How, clock: Clock) -> dates.When | None:
    span = re.fullmatch(dates.SPAN, said, re.IGNORECASE)
    with suppress(ValueError, OverflowError):
        if span and (now := dates.read(str(found.field.value), clock)) and now.day:
            return dates.When(dates.shifted(now.day, span, 1 if how == "add" else -1), None)
    return None


def _text(found: Found, said: str, how: How) -> Change:
    if how == "remove":
        raise Refused(f"Tell me what {found.name} should say.")
    if how == "add" and found.field.value:
        return _change(found, f"{found.field.value} {said}", way="append", parts=[said])
    return _change(found, said)


def changes_to(found: Found, said: str, how: How, clock: Clock) -> list[Change]:
    """With no words, the field is cleared. A split date and time is two changes."""
    field = found.field
    if not field.editable or field.value is None:
        raise Refused(f"I can't fill in {found.name}. Change it yourself.")
    if len(said) > MAX_CHARS or MASK in said:
        raise Refused(f"That is too long, or looks like a secret. Type it into {found.name} yourself.")
    if field.kind == "flag":
        return [_flag(found, said)]
    if field.kind in ("choice", "choices", "lookup"):
        return [_choice(found, said, how)]
    if not said:
        half = _other_half(found) if field.kind == "date" else None
        return [_change(each, "") for each in filter(None, [found, half])]
    if field.kind == "number":
        return [_number(found, said, how)]
    if not holds_a_moment(field):
        return [_text(found, said, how)]
    if when := dates.read(said, clock) if how == "set" else _shifted(found, said, how, clock):
        return _moment(found, when, clock)
    if field.kind == "text" and "date" not in found.label:
        return [_text(found, said, how)]
    raise Refused(f"I can't read “{said[:80]}” as a date or time for {found.name}.")


def one_of(page: Page, said: str, fitting: list[Found]) -> Found:
    """The two halves of a date and time count as one."""
    if len(fitting) == 2 and (half := _other_half(fitting[0])) and half.field is fitting[1].field:
        return fitting[0]
    return fields.the_one(page, said, fitting)


def together(changes: list[Change]) -> list[Change]:
    """Those that one card should hold."""
    if len(changes) > MAX_CHANGES:
        raise Refused(f"I can change at most {MAX_CHANGES} fields at once.")
    distinct = [change for place, change in enumerate(changes) if change not in changes[:place]]
    if len({change.ref for change in distinct}) < len(distinct):
        raise Refused("That gives one field two values. Ask for one of them.")
    return [change for change in distinct if not change.is_needless]


def unchanged(changes: list[Change]) -> str:
    return " ".join(f"{change.name} is already {shown(change.old)}." for change in changes)
