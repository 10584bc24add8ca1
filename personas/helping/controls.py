"""Pointing at the button, link or field that some words name."""

import re
from typing import NamedTuple

from samepage_core.english.messages import plain
from samepage_core.english.text import key
from uistate.page import Page
from widgets.pages.filling import fields
from widgets.pages.filling.names import best, closeness, quoted, synonyms, terms

from ..turns import Reply
from .offered import Help

MOST = 5
EXACT = 10
SYNONYMS = fields.SYNONYMS + synonyms(
    "add new create", "export download", "edit change modify", "save submit", "search find", "import upload"
)
SAME_PHRASES = {r"\b(?:log|sign) ?(?:out|off)\b": "logout", r"\b(?:log|sign) ?in\b": "login"}
PRESSED = terms("button link tab icon")
FILLED = terms("field box input checkbox dropdown bar filter selector picker")
EITHER = terms("option menu control setting")
FILLER = terms("located find click press see look check get")
ENTERING = terms("enter type put write fill set change choose select pick edit")
_WHERE = re.compile(
    r"(?:(?:(?:show|tell) me |do you know )?(?:where|how) "
    r"(?:(?:do|can|would|should) (?:i|you|we)|i can|to) (?P<doing>.+)"
    r"|(?:(?:show|tell) me |do you know )?where(?:['’]?s| is| are)? (?P<place>.+?)(?: is| are)?"
    r"|(?:point(?: me)? (?:at|to|out)|highlight|locate"
    r"|i (?:can['’]?t|cannot|don['’]?t) (?:find|see)) (?P<pointing>.+)"
    r"|(?:show(?: me)?|find|scroll to|is there|i['’]?m looking for"
    r"|which|what|click(?: on)?|press) (?P<thing>.+))",
    re.IGNORECASE,
)


class Spot(NamedTuple):
    ref: int
    name: str
    noun: str
    words: frozenset[str]


def _terms(text: str) -> frozenset[str]:
    for pattern, word in SAME_PHRASES.items():
        text = re.sub(pattern, word, text, flags=re.IGNORECASE)
    return terms(text)


def _spots(page: Page) -> list[Spot]:
    pressed = [Spot(c.ref, c.name, "link" if c.url else "button", _terms(c.name)) for c in page.controls]
    filled = [
        Spot(found.field.ref, found.field.name, "field", found.label) for found in fields.every_field(page)
    ]
    return pressed + filled


def spots_named(page: Page, said: str) -> list[Spot]:
    words, subject = _terms(said), fields.subject_of(page)
    wants_a_field = bool(words & (FILLED | ENTERING) and not words & PRESSED)

    def rank(spot: Spot) -> int:
        is_field = spot.noun == "field"
        if (words & PRESSED - spot.words and is_field) or (
            words & FILLED - spot.words - terms("filter") and not is_field
        ):
            return 0
        own = words - (PRESSED | FILLED | EITHER | FILLER) - (ENTERING if is_field else frozenset())
        own |= words & spot.words
        # To "add an order", "Add order" is closer than "Add".
        closest = max(
            2 * closeness(own, spot.words, SYNONYMS),
            2 * closeness(own - (subject - spot.words), spot.words, SYNONYMS) - 1,
            # "Where can I change the columns?"
            closeness(own - ENTERING, spot.words) // 4,
        )
        # "Delete this order" is not the link "Orders".
        if spot.words <= subject and not own <= subject:
            return 0
        if closest and key(said) == key(spot.name):
            closest = EXACT
        return 2 * closest + (is_field == wants_a_field) if closest else 0

    found = best(_spots(page), rank)
    # A field in a formset is told from the others by its row.
    in_row = {each.field.ref for each in fields.candidates(page, said)}
    return found or [spot for spot in _spots(page) if spot.ref in in_row]


def point_at(page: Page, said: str) -> Reply | None:
    if not (spots := spots_named(page, said)[:MOST]):
        return None
    names = list(dict.fromkeys(spot.name for spot in spots))
    if len(spots) == 1:
        text = f"I've outlined the {spots[0].noun} “{names[0]}” on the page."
    else:
        text = f"I've outlined {len(spots)} places on the page: {quoted(names, 'and')}."
    return Reply(text, "uiState", work={"pointed": {"visit": page.visit, "refs": [s.ref for s in spots]}})


def help_with(text: str, page: Page) -> Help | None:
    if not (found := _WHERE.fullmatch(plain(text))):
        return None
    said = re.sub(r" (?:on|in) (?:this|the) (?:page|screen|form)$| here$", "", found[found.lastgroup or 0])
    names_a_control = bool(terms(said) & (PRESSED | FILLED | EITHER))
    if found["thing"]:
        # "What is in the note field?" and "which box is ticked?" ask what it holds.
        is_about_pressing = terms(said) & PRESSED or not re.match("wh", plain(text), re.IGNORECASE)
        if not (names_a_control and is_about_pressing):
            return None
    is_sure = names_a_control or not found["place"]
    if reply := point_at(page, said):
        # "Where is the customer?" may ask for an address.
        return Help(reply, is_sure)
    if names_a_control and not found["thing"]:
        return Help(Reply(f"I can't see {said[:80]} on this page.", "none"))
    return None
