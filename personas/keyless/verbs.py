"""Whether a request asks for an action and nothing else. By words, since opposites are near in meaning."""

from samepage_core.english.messages import EMPTY_WORDS, stems
from samepage_core.english.text import split, stem
from uistate.wording import words
from widgets.proposals.offers import Offer

from .arguments import Filled

# These ask to be told something, which the screen may do without any action.
READING = {"show", "tell", "list", "give", "describe", "count", "name", "read", "explain", "check", "find"}
SYNONYMS = [
    stems(line)
    for line in (
        "remove delete drop erase discard trash",
        "open show view display go switch jump navigate visit bring pull",
        "close hide shut",
        "add create insert append put",
        "start begin new restart",
        "set change switch make",
        "test retest check recheck verify",
        "flip rotate",
        "undo revert",
        "play move make",
        "search look find",
        "complete finish",
    )
]
FILLER = stems("out up back away around round over now right quick fresh another need want get give called")
# Function words that change what is asked for.
LIMITING = {"no", "not", "never", "t", "without", "but", "all", "every", "everything", "each", "both", "else"}
SWITCHING = {"on", "off", "no", "not", "enable", "disable"}
OPPOSITES = [{"on", "off"}, {"up", "down"}, {"in", "out"}]


def _own_verbs(offer: Offer) -> set[str]:
    own = {stem(word) for word in [*split(words(offer.name))[:1], *split(offer.description)[:1]]}
    return own.union(*(group for group in SYNONYMS if group & own))


def could_ask_for(offer: Offer, request: str) -> bool:
    """A quick test that comes first, since reading an action's arguments renders its widget."""
    said = {stem(word) for word in split(request)}
    return bool(said & _own_verbs(offer)) or stems(words(offer.name)) <= said


def _reverses(name: list[str], said: set[str]) -> bool:
    return any(said & pair and pair & set(name) and not said & pair & set(name) for pair in OPPOSITES)


def _unexplained(offer: Offer, filled: Filled) -> bool:
    said = set(filled.rest.split())
    if any(isinstance(value, bool) for value in filled.args.values()):
        said -= SWITCHING
    parameters = " ".join(map(words, offer.signature["properties"]))
    own = f"{words(offer.name)} {offer.description} {parameters}"
    if _reverses(split(words(offer.name)), said) or said & LIMITING - set(split(words(offer.name))):
        return True
    known = stems(f"{own} {offer.label} {words(offer.widget_type)}") | _own_verbs(offer) | FILLER
    # A number that is left over was meant for something, even if the row happens to hold it.
    known |= {word for word in stems(filled.about) if not word.isdecimal()}
    return bool(stems(" ".join(said - READING)) - known)


def spells_out(offer: Offer, filled: Filled) -> bool:
    return stems(words(offer.name)) <= stems(filled.rest)


def asks_for(offer: Offer, filled: Filled, verb: str) -> bool:
    """The verb is the action's, and the action and its arguments account for every other word."""
    if _unexplained(offer, filled):
        return False
    harmless = verb in READING | EMPTY_WORDS or stem(verb) in FILLER | stems(offer.description)
    return stem(verb) in _own_verbs(offer) or (spells_out(offer, filled) and harmless)
