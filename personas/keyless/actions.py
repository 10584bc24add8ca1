"""Matching a request to an action that a widget on screen offers."""

from rag.answers.lexicon import split, stem
from rag.embeddings import embed
from uistate.errors import Refused
from uistate.wording import words
from widgets.proposals import Offer

from .. import finding
from ..turns import Call, Reply, Turn
from . import askers
from .arguments import Filled, Record, fill, mention, records_in
from .english import request_in, stems

# These ask to be told something, which the screen may do without any action.
READING = {"show", "tell", "list", "give", "describe", "count", "name", "read", "explain", "check", "find"}
SAME_VERB, ENOUGH = 0.55, 0.62
MAX_OFFERS = 40


def _records(turn: Turn, offer: Offer, places: list[Record]) -> list[Record]:
    """What the request may point at: things in the widget, and the user's things of a kind that it takes."""
    widgets = turn.screen.widgets if offer.instance else turn.given.widgets
    states = [widget.state for widget in widgets if offer.instance in ("", widget.instance)]
    about = stems(f"{words(offer.name)} {offer.description}")
    fitting = [place for place in places if stem(place["kind"]) in about]
    return fitting if fitting or about & {"note", "dashboard", "widget"} else list(records_in(states))


def _score(offer: Offer, filled: Filled, verb: str, answered: bool) -> float:
    name, purpose = words(offer.name), offer.description.partition(". ")[0]
    own_verbs = [name.split()[0], *split(purpose)[:1]]
    said, spoken, *phrases = embed(
        [filled.rest or verb, verb, *own_verbs, name, purpose, f"{name} {offer.label}"]
    )
    named = stems(name) & stems(filled.rest)
    same_verb = {stem(verb), stem(verb.removeprefix("re"))} & set(map(stem, own_verbs)) or any(
        spoken @ own > SAME_VERB for own in phrases[: len(own_verbs)]
    )
    if verb in READING:
        same_verb = named == stems(name) or (bool(same_verb) and not answered)
    if not same_verb and (answered or verb in READING):
        return 0
    meaning = max(float(said @ phrase) for phrase in phrases[len(own_verbs) :])
    return meaning + 0.2 * bool(same_verb) + 0.1 * len(named) + 0.2 * filled.grounded


def _valid(offer: Offer, filled: Filled) -> bool:
    if isinstance(offer, askers.ToolOffer):
        return bool(offer.call(filled.args))
    try:
        offer.action.validate(filled.args)
    except Refused:
        return False
    return True


def propose(turn: Turn, *, answered: bool) -> Reply | None:
    request = request_in(turn.text)
    offers = [*askers.offers(turn.given.tools), *turn.offers]
    if not split(request) or not offers:
        return None
    verb = split(request)[0]
    places = [place for place in finding.titles(turn.user_id) if mention(place["title"], request)]
    places += [
        {"title": w.label, "id": w.instance, "kind": "widget"} for w in turn.screen.widgets if not w.frame
    ]
    scored = [
        (_score(offer, filled, verb, answered), offer, filled)
        for offer in offers[:MAX_OFFERS]
        if (filled := fill(offer, request, _records(turn, offer, places))) and _valid(offer, filled)
    ]
    if not scored or (best := max(scored, key=lambda entry: entry[0]))[0] < ENOUGH:
        return None
    _, offer, filled = best
    if isinstance(offer, askers.ToolOffer):
        return offer.call(filled.args)
    return Reply(
        "I can do that once you approve it.", "app", calls=[Call(offer.instance, offer.name, filled.args)]
    )
