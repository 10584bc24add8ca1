"""Matching a request to an action that a widget on screen offers."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from rag.embeddings import embed
from samepage_core.english.messages import ending_of, left_out, request_in, stems
from samepage_core.english.text import split, stem
from samepage_core.errors import Refused
from uistate.wording import words
from widgets.proposals.arguments import ADDING, SEARCHING, verb_of
from widgets.proposals.browser import FillOffer
from widgets.proposals.offers import Offer

from ..lookup import finding
from ..turns import Call, Reply, Turn
from . import askers, verbs
from .arguments import Filled, Record, fill, mention, records_in

MAX_OFFERS = 40
PER_WORD, PER_KNOWN_ARGUMENT, TIE = 0.1, 0.2, 0.001


def _records(turn: Turn, offer: Offer, places: list[Record]) -> list[Record]:
    """What the request may point at: things in the widget, and the user's things of a kind that it takes."""
    widgets = turn.screen.widgets if offer.instance else turn.given.widgets
    states = [widget.state for widget in widgets if offer.instance in ("", widget.instance)]
    about = stems(f"{words(offer.name)} {offer.description}")
    fitting = [place for place in places if stem(place["kind"]) in about]
    return fitting if fitting or about & {"note", "dashboard", "widget"} else list(records_in(states))


def _score(offer: Offer, filled: Filled) -> float:
    """Only ranks the actions that the request could be asking for."""
    name, purpose = words(offer.name), offer.description.partition(". ")[0]
    said, *phrases = embed([filled.rest or name, name, purpose, f"{name} {offer.label}"])
    meaning = max(float(said @ phrase) for phrase in phrases)
    return meaning + PER_WORD * len(stems(name) & stems(filled.rest)) + PER_KNOWN_ARGUMENT * filled.grounded


def _valid(offer: Offer, filled: Filled) -> bool:
    try:
        if isinstance(offer, askers.ToolOffer):
            return bool(offer.call(filled.args))
        offer.checked(filled.args)
    except Refused:
        return False
    return True


def _is_about_the_widget(offer: Offer, filled: Filled, offers: list[Offer]) -> bool:
    """In "play chess" and "play a game", the last word is no move."""
    siblings = [other for other in offers if other.instance == offer.instance and other is not offer]
    own = stems(" ".join([offer.label, *(f"{words(o.name)} {o.description}" for o in siblings)]))
    texts = [stems(value) for value in filled.args.values() if isinstance(value, str)]
    return not filled.grounded and any(text and text <= own for text in texts)


def _texts(offer: Offer, filled: Filled) -> list[str]:
    """The arguments that are any text, and neither a row nor a choice."""
    given = [value for name, value in filled.args.items() if offer.parameters[name] == "string"]
    return [value for value in given if isinstance(value, str)]


def _readings(turn: Turn, offer: Offer, request: str, places: list[Record]) -> Iterator[Filled | None]:
    verb, ending = verb_of(offer.name), ending_of(turn.text)
    # "Song for me" may be an entry's whole name. A comma sets a courtesy off.
    if verb in ADDING and not ending.startswith(","):
        request += ending
    known = fill(offer, request, _records(turn, offer, places))
    if verb not in ADDING | SEARCHING:
        yield known
        return
    typed = fill(offer, request, [])
    if typed and verb in SEARCHING:
        yield typed
        return
    # A query or a new entry may merely begin like something on the screen, or be spelled nearly like it.
    if known and all(set(split(text)) <= set(split(request)) for text in _texts(offer, known)):
        yield known
    yield typed


def _rivalled(best: tuple[Offer, Filled], fitting: list[tuple[Offer, Filled]]) -> bool:
    """Whether the words fit a row of another widget or action just as well."""
    offer, filled = best
    return bool(offer.pointers) and any(
        other is not offer and other.pointers and _score(other, theirs) >= _score(offer, filled) - TIE
        for other, theirs in fitting
    )


class Proposal(NamedTuple):
    reply: Reply
    words: str
    # Not by a verb such as "show", which the screen may satisfy without any action.
    plainly_asked: bool


def _reply(text: str, best: tuple[Offer, Filled], fitting: list[tuple[Offer, Filled]]) -> Reply | None:
    offer, filled = best
    if _rivalled(best, fitting):
        return Reply("That fits more than one thing on the screen. Say which widget you mean.", "none")
    if isinstance(offer, askers.ToolOffer):
        return offer.call(filled.args)
    call = Call(offer.instance, offer.name, filled.args)
    return Reply(
        f"I can do that once you approve it.{left_out(text, _texts(offer, filled))}", "app", calls=[call]
    )


def propose(turn: Turn) -> Proposal | None:
    request = re.sub(r"^take me to\b", "go to", request_in(turn.text), flags=re.IGNORECASE)
    offers = [*askers.offers(turn.given), *(o for o in turn.offers if not isinstance(o, FillOffer))]
    if not split(request) or not offers:
        return None
    verb = split(request)[0]
    places = [place for place in finding.titles(turn.user_id) if mention(place["title"], request)]
    places += [
        {"title": w.label, "id": w.instance, "kind": "widget"} for w in turn.screen.widgets if not w.frame
    ]
    fitting = [
        (offer, filled)
        for offer in offers[:MAX_OFFERS]
        if verbs.could_ask_for(offer, request)
        for filled in _readings(turn, offer, request, places)
        if filled
        and verbs.asks_for(offer, filled, verb)
        and not _is_about_the_widget(offer, filled, offers)
        and _valid(offer, filled)
    ]
    if not fitting:
        return None
    offer, filled = max(fitting, key=lambda entry: _score(*entry))
    reply = _reply(turn.text, (offer, filled), fitting)
    plainly_asked = verb not in verbs.READING or verbs.spells_out(offer, filled)
    about = f"{words(offer.name)} {request.partition(' ')[2]}"
    return Proposal(reply, about, plainly_asked) if reply else None
