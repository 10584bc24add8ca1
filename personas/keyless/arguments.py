"""Reading an offered action's arguments out of a request."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

from rapidfuzz import fuzz

from samepage_core.english.messages import content, stems
from samepage_core.english.text import split
from uistate.wording import name_of, words
from widgets.proposals.arguments import ADDING, ANY_TEXT, LOOKING, SEARCHING, verb_of
from widgets.proposals.offers import Offer

_QUOTED = re.compile(r"[\"“](.+?)[\"”]")
# Not the 5 of ".5".
_NUMBER = re.compile(r"(?<![.\d])-?\d+(?:\.\d+)?")
# Splitting into words loses what tells "C#" from "C++".
_SIGNED = re.compile(r"\b[a-z]+[+#]+")
_LEAD = r"(?:(?:the|my|an?|for|to|me|up|called|named)\s+)*"
# In lower case only, since "The Wall" is a name.
_LINK = rf"(?-i:{_LEAD})"
_NAMING = r"(?-i:(?:called|named)\s+)?"
_SEEKING = r"(?-i:(?:me\s+)?(?:(?:for|up|called|named)\s+)?)"
_SETTING = r"(?-i:(?:(?:to|called|named)\s+)?)"

Record = dict[str, Any]


@dataclass
class Filled:
    rest: str
    args: dict[str, Any] = field(default_factory=dict)
    # How many arguments name something that exists, or that the schema lists.
    grounded: int = 0
    # What else the named rows hold, which the request may repeat.
    about: str = ""

    def take(self, said: str) -> None:
        self.rest = " ".join(f" {self.rest} ".replace(f" {' '.join(split(said))} ", " ", 1).split())


def records_in(value: Any) -> Iterator[Record]:
    """Everything in a state that has a name. A bare string is its own name."""
    if isinstance(value, str):
        yield {"name": value}
    elif isinstance(value, list):
        for item in value:
            yield from records_in(item)
    elif isinstance(value, dict):
        named = bool(name_of(value))
        if named:
            yield value
        yield from records_in([item for item in value.values() if not (named and isinstance(item, str))])


def mention(name: str, text: str) -> str:
    """The words of `text` that say `name`, give or take a typo."""
    wanted, said = split(name), split(text)
    runs = (" ".join(said[start : start + len(wanted)]) for start in range(len(said) - len(wanted) + 1))
    exact = len(name) < 6 or any(character.isdigit() for character in name)
    return next((run for run in runs if fuzz.ratio(run, " ".join(wanted)) >= (100 if exact else 85)), "")


def _point(filled: Filled, offer: Offer, parameter: str, text: str) -> bool:
    """False unless the text names exactly one row."""
    if not (target := offer.pointers[parameter].named_in(text, parameter)):
        return False
    filled.args[parameter] = [target] if parameter in offer.key_lists else target
    filled.grounded += 1
    filled.about += f" {target.about}"
    for word in split(target.said):
        filled.take(word)
    return True


def _known(parameter: str, schema: Record, records: list[Record], text: str) -> tuple[str, Any] | None:
    if "enum" in schema:
        options = [(words(str(option)), option) for option in schema["enum"]]
        options += [(name_of(r), v) for r in records for v in r.values() if v in schema["enum"]]
    elif schema.get("type") == "boolean":
        options = [(words(parameter), True)]
    elif schema.get("type") == "string":
        options = [(name_of(record), record.get(parameter, name_of(record))) for record in records]
    else:
        return None
    said = [(run, value) for name, value in options if value is not None and (run := mention(name, text))]
    return max(said, key=lambda pair: len(pair[0]), default=None)


def _without_action(action: str, request: str) -> str:
    """What is left of a request once the action's name, and the words that lead on from it, are taken out."""
    verb, own = verb_of(action), [re.escape(word) for word in words(action).split()]
    if verb not in (ANY_TEXT - LOOKING) | SEARCHING:
        # The argument points at something, so an article is no part of it.
        either = "|".join(own)
        around = rf"^(?:{_LEAD}(?:{either})\b[\s:]*)*{_LINK}|\s+(?:{either})$"
        return re.sub(around, "", request, flags=re.IGNORECASE)
    # Any other is kept as typed, so each word of the action's name is taken only once.
    text, later = request, []
    for word in own:
        text, taken = re.subn(rf"^{_LINK}{word}\b[\s:]*", "", text, flags=re.IGNORECASE)
        if not taken and content(word):
            later.append(word)
    if verb in ADDING:
        return re.sub(f"^{_NAMING}", "", text)
    if not request.removesuffix(text).lower().endswith((" for ", " up ", " to ")):
        text = re.sub(f"^{_SEEKING if verb in SEARCHING else _SETTING}", "", text)
    # In "find the Budget note", the article belongs to the action's own noun.
    framed = re.fullmatch(rf"{_LINK}(.+)\s+(?:{'|'.join(later)})", text, re.IGNORECASE) if later else None
    return framed[1] if framed else text


def _free(offer: Offer, parameter: str, schema: Record, request: str, rest: str) -> Any:
    if schema.get("type") in ("integer", "number"):
        unused = [number for number in _NUMBER.findall(request) if number.lstrip("-") in rest.split()]
        if not unused:
            return None
        return float(unused[0]) if "." in unused[0] else int(unused[0])
    if schema.get("type") == "boolean":
        return not re.search(r"\b(?:off|no|not|disable|stop|un\w+)\b", request, re.IGNORECASE)
    if "enum" in schema:
        return None
    if quoted := _QUOTED.search(request):
        return quoted[1]
    # With nothing known to point at, only a request that spells out the action's name will do.
    if not stems(words(offer.name)) - stems(words(parameter)) <= stems(request):
        return None
    text = _without_action(offer.name, request)
    # "It" and "that one" point at something, and are not its name.
    return text if content(text) else None


def fill(offer: Offer, request: str, records: list[Record]) -> Filled | None:
    """None if a required argument is not in the request."""
    schema, filled = offer.signature, Filled(" ".join(split(request)))
    signs = set(_SIGNED.findall(request.lower()))
    records = [record for record in records if set(_SIGNED.findall(name_of(record).lower())) == signs]
    for parameter in offer.pointers:
        found = _point(filled, offer, parameter, request.partition(" ")[2])
        if not found and parameter in schema.get("required", ()):
            return None
    for parameter, described in schema["properties"].items():
        if parameter in offer.pointers:
            continue
        own = schema.get("$defs", {}).get(described.get("$ref", "").rpartition("/")[2], described)
        required = parameter in schema.get("required", ())
        flag = own.get("type") == "boolean"
        pointed = filled.rest.partition(" ")[2]
        if not (flag and required) and (
            known := _known(parameter, own, records if required else [], pointed)
        ):
            said, filled.args[parameter] = known
            filled.grounded += 1
        elif "pattern" in own and (fits := [w for w in request.split()[1:] if re.search(own["pattern"], w)]):
            said = filled.args[parameter] = fits[0]
        elif not required:
            continue
        elif (free := _free(offer, parameter, own, request, filled.rest)) is not None:
            said, filled.args[parameter] = str(free), free
        else:
            return None
        filled.take(said)
    return filled
