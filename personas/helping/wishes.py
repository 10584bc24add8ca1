"""The ways of asking for a field to change. Each gives what the words might mean, for the page to decide."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Literal

from widgets.pages.filling.changes import How
from widgets.pages.filling.dates import SPAN

# What the field must be for the words to mean this. "plain" rules out free text that is not set off.
Needs = Literal["any", "plain", "flag", "moment", "amount", "state"]

RAISING = "increase|raise|bump(?: up)?|extend|postpone|delay|push(?: back| out)?"
LOWERING = "decrease|reduce|lower|cut|bring forward"
SETTING = (
    "set|change|update|make|switch|put|move|edit|adjust|correct|fix|alter|modify|reset|turn|mark|flag|replace"
    f"|fill(?: in| out)?|populate|reschedule|schedule|escalate|upgrade|downgrade|drop|transfer"
    f"|{RAISING}|{LOWERING}"
)
ENTERING = "put|enter|type|write|fill in|use|select|choose|pick|paste|insert|input|set"
TICKING = "tick|check|enable|activate|select|turn on|switch on|toggle on"
UNTICKING = (
    "untick|uncheck|un-check|disable|deactivate|deselect|unselect|unmark|turn off|switch off|toggle off"
)
CLEARING = "clear(?: out)?|empty|blank(?: out)?|erase|wipe|unset|remove|delete|get rid of"
ASSIGNING = "(?:re-?)?assign|give|hand(?: over)?|allocate"
VERBS = f"{SETTING}|{ENTERING}|{TICKING}|{UNTICKING}|{CLEARING}|{ASSIGNING}|add|append|unassign|rename|toggle"
_LINK = re.compile(
    r" (?:to (?:be|say|read)|so (?:that )?it (?:says|reads)|to|as|into|with|at|for|says?|read) | ?= ?|: "
)
_INTO = re.compile(r" (?:in|into|as|for|from|under|on) ")
_PLACE = re.compile(r" (?=(?:in|on|for|of) )")
LONGEST_NAME = 9


@dataclass(frozen=True)
class Wish:
    field: str
    value: str
    how: How = "set"
    needs: Needs = "any"


def _splits(link: re.Pattern[str], text: str) -> Iterator[tuple[str, str]]:
    for found in link.finditer(f" {text}"):
        before, after = f" {text}"[: found.start()].strip(), f" {text}"[found.end() :].strip()
        if after:
            yield before, after


def _match(pattern: str, text: str) -> re.Match[str] | None:
    return re.fullmatch(pattern, text, re.IGNORECASE)


def _linked(rest: str) -> Iterator[Wish]:
    """“The priority from Low to High”, and “the quantity to 5 in row 2”."""
    for field, value in _splits(_LINK, rest):
        wish = Wish(re.sub(r"(?:^| )from .*| (?:back|over|up|down)$", "", field), value)
        yield wish
        for shorter, place in _splits(_PLACE, value):
            yield replace(wish, field=f"{wish.field} {place}", value=shorter, needs="plain")


def _unlinked(rest: str) -> Iterator[Wish]:
    """“The priority High”, and “it high priority”."""
    words = rest.split(" ")
    for place in range(min(len(words) - 1, LONGEST_NAME), -1, -1):
        yield Wish(" ".join(words[:place]), " ".join(words[place:]), needs="plain")
    for place in range(1, min(len(words), LONGEST_NAME)):
        yield Wish(" ".join(words[place:]), " ".join(words[:place]), needs="state")


def _by_an_amount(text: str) -> Iterator[Wish]:
    if found := _match(
        rf"({RAISING}|{LOWERING}|move|bring) (.*?) ?\b(back |forward )?(?:by (.+)|({SPAN}))", text
    ):
        is_less = _match(LOWERING, found[1]) or found[3] == "forward "
        if found[3] or not _match("move|bring", found[1]):
            yield Wish(found[2], found[4] or found[5], "remove" if is_less else "add", "amount")


def _switching(text: str) -> Iterator[Wish]:
    text = re.sub(r"^(turn|switch|toggle) (.+) (on|off)$", r"\1 \3 \2", text, flags=re.IGNORECASE)
    for verbs, value in ((TICKING, "yes"), (UNTICKING, "no"), ("toggle", "")):
        if found := _match(rf"(?:{verbs}) (?!if |whether |that |on |for )(?:off )?(.+)", text):
            named = re.sub(r"^(?:it |this )?as ", "", found[1])
            yield Wish(named, value, needs="flag")
            how: How = "add" if value == "yes" else "remove"
            if value and not _match("check .*", text):
                yield Wish("", named, how, "state")
            for option, field in _splits(_INTO, named) if value else ():
                yield Wish(field, option, how, "state")


def _adding(text: str) -> Iterator[Wish]:
    lead = r"(?:add|leave|write|put|enter) (?:an?|the|this) "
    if found := _match(
        rf"{lead}([\w -]{{1,40}}?)(?:,? (?:saying|that says|that|of|reading) |: | (?=[\"“']))(.+)", text
    ):
        yield Wish(found[1], found[2], "add")
    if found := _match(r"(add|append|remove|take|drop|subtract) (.+)", text):
        how: How = "add" if found[1].lower() in ("add", "append") else "remove"
        for value, field in _splits(
            re.compile(" to | in " if how == "add" else " from | off | out of "), found[2]
        ):
            yield Wish(field, value, how)
        for wish in _unlinked(found[2]):
            yield replace(wish, how=how, needs="state")


def _naming_no_field(text: str) -> Iterator[Wish]:
    if found := _match(rf"(?:{ASSIGNING}) (.+)", text):
        for record, person in _splits(re.compile(" (?:over )?to "), found[1]):
            yield Wish(f"assign {record}", person, needs="state")
            yield Wish(record, person, needs="state")
        if _match("(?:re-?)?assign .+", text):
            yield Wish("assign", found[1], needs="state")
    if found := _match(r"(de|re)?activate (.+)", text):
        yield Wish(f"active {found[2]}", "no" if (found[1] or "").lower() == "de" else "yes", needs="flag")
    if found := _match(r"unassign\b(.*)", text):
        yield Wish(f"assign {found[1]}", "")
    if found := _match(
        r"(?:rename|retitle) (.*?) ?\b(?:to|as) (.+)|(?:call|name|title) (it|this) (.+)", text
    ):
        record, name = found[1] or found[3] or "", found[2] or found[4]
        yield from (Wish(f"{label} {record}", name) for label in ("title", "name"))
        yield Wish(record, name)
    if found := _match(r"give (it|this(?: \w+)?|the \w+) (?:an? |the )?(.+)", text):
        yield from _unlinked(found[2].replace(" of ", " ", 1))


def of_request(text: str) -> Iterator[Wish]:
    """The likeliest first."""
    if found := _match(rf"((?:in|on|for) .+?),? ((?:{VERBS}) .+)", text):
        yield from (replace(wish, field=f"{wish.field} {found[1]}") for wish in of_request(found[2]))
        return
    yield from _naming_no_field(text)
    yield from _by_an_amount(text)
    yield from _switching(text)
    setting = _match(rf"(?:{SETTING}) (.+)", text)
    if setting:
        yield from _linked(setting[1])
    if found := _match(rf"(?:{ENTERING}) (.+)", text):
        yield from (Wish(field, value) for value, field in _splits(_INTO, found[1]) if value)
    if found := _match(rf"(?:{CLEARING}) (.+)", text) or _match(r"(?:leave|make) (.+) (?:blank|empty)", text):
        yield Wish(found[1], "")
    if found := _match(r"(?:delete|remove) (.*\b(?:line|row|item)\b.*)", text):
        yield Wish(f"delete {found[1]}", "yes", needs="flag")
    yield from _adding(text)
    if found := setting or _match("(?:select|choose|pick|use|enter) (.+)", text):
        yield from _unlinked(found[1])


def of_statement(text: str) -> Iterator[Wish]:
    """With no verb of its own: “the priority should be High”, “priority: High”, “due tomorrow”."""
    ought = r"(?:should|must|needs? to|has to|ought to) (?:be|say|read)(?: set to| changed to| marked as)?"
    if found := _match(rf"(.+?) {ought} (.+)", text) or _match(
        r"i(?: want| need|['’]d like| would like) (.+?) (?:to be|set to) (.+)", text
    ):
        yield Wish(found[1], found[2], needs="plain")
        if assigned := _match("assigned to (.+)", found[2]):
            yield Wish(f"assign {found[1]}", assigned[1], needs="state")
        text = found[2]
    elif found := _match(r"([^:=]{1,60}?)(?:: | ?= ?)(.+)", text):
        yield Wish(found[1], found[2])
    if found := _match(r"due(?: date)? (.+)", text):
        yield Wish("due", found[1], needs="moment")
