"""What a query rules out: "not Slack", "without PHP or Java", "-docker"."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from samepage_core.english import text

from ..index.vocabulary import SYNONYMS
from ..state.understanding import Constraint
from . import names, values
from .reading import AFTERTHOUGHT, LONGEST_PHRASE, NEGATED_VERB, Reading

_CUE = re.compile(
    r"\b(?:(?:but |and |with )?(?:not|no|nothing|without|except(?: for)?|excluding|exclude"
    r"|other than|rather than|instead of|in place of|apart from|besides"
    r"|(?:any|every)thing but|avoid|neither)"
    rf"|{NEGATED_VERB}|never|avoiding|(?:i )?(?:hate|dislike)|non)\b|(?<!\S)-(?=[^\W\d])(?P<minus>\w+)",
    re.I,
)
# After these, a word that the collection does not know is just part of a sentence.
_STATEMENT = re.compile(r"is|are|do|must|should|can|won|never|avoiding|.*(?:hate|dislike)")
_SUFFIXED = re.compile(r"(?<![\w.-])[\w.+#]+-free\b", re.I)
# After a comma, these mark what is wanted in place of the thing ruled out.
_PREFERRED = text.wordset("only instead please preferred preferably app ok okay fine is")
# Between the cue and what it rules out, as in "doesn't need a".
_FILLERS = text.wordset("""
    a an the any anything need needs needing require requires requiring want use uses using have having be
    written built based made run running hosted in on with for from under licensed licenced deployed
    depend depends depending dependent dependency dependencies rely relies relying to as available
    come comes ship ships shipped released coded developed implemented programmed packaged distributed
""")
_JOINS = text.wordset("or nor and")
_AUXILIARIES = text.wordset("is are was were do does did can could will would should has have had may might")


@dataclass
class RuledOut:
    field: str
    label: str
    stop: int
    rows: list[int] | None = None
    values: Sequence[str] = ()
    reason: str | None = None


def _known(reading: Reading, first: int, firm: bool) -> RuledOut | None:
    """A listed value, a record, or both. Only after a `firm` cue may a noun follow, as in "non-PHP wiki"."""
    value = reading.longest(first, reading.index.vocabulary.find)
    if value and not firm and not values.is_complete(reading, value[1]):
        value = None
    mention = names.exact(reading, first) if value or firm else names.at(reading, first)
    if value and not (mention and mention.stop > value[1]):
        listed, stop = value
        rows = [row for item in listed for row in item.rows]
        if mention and mention.stop == stop:
            rows += mention.rows
        labels = list(dict.fromkeys(item.label for item in listed))
        label = labels[0] if len(labels) == 1 else reading.quote(first, stop)
        return RuledOut(listed[0].field, label, values.past_qualifier(reading, stop), rows, labels)
    if common := reading.longest(first, SYNONYMS.get):
        name, stop = common[0].field, common[1]
        if firm or values.is_complete(reading, stop):
            rows_left, reason = values.unlisted(reading, name)
            label = reading.quote(first, stop)
            return RuledOut(name, label, values.past_qualifier(reading, stop), rows_left, reason=reason)
    if mention and (reading.short or not reading.quote(first, mention.stop).islower()):
        name = names.record(reading, mention)
        return RuledOut("name", name, mention.stop, mention.rows, [name])
    return None


def _either_way(reading: Reading, first: int) -> RuledOut | None:
    """A whole noun phrase, which may be part of a name, or else a value with a noun after it."""
    return _known(reading, first, firm=False) or (
        _known(reading, first, firm=True) if reading.short else None
    )


def _unlisted(phrase: str, stop: int) -> RuledOut:
    return RuledOut("name", phrase, stop, reason=f"no record is named {phrase} or lists it")


def _unknown(reading: Reading, first: int) -> RuledOut | None:
    """A short phrase that ends its clause was meant as a constraint, even if nothing has that name."""
    if reading.ends_before(first) or not reading.short:
        return None
    stop = reading.phrase_end(first, most=3)
    if not reading.pause_before(stop) and reading.key(stop) not in _JOINS | {"but", "with", "without"}:
        return None
    return _unlisted(reading.quote(first, stop), stop)


def _past_fillers(reading: Reading, position: int) -> int:
    while reading.key(position) in _FILLERS and not reading.pause_before(position):
        position += 1
    return position


def _kind(reading: Reading, first: int) -> tuple[str, int]:
    """The field of the value or name that starts here, and where it stops."""
    found = []
    if value := reading.longest(first, reading.index.vocabulary.find):
        found.append((value[0][0].field, values.past_qualifier(reading, value[1])))
    if common := reading.longest(first, SYNONYMS.get):
        found.append((common[0].field, values.past_qualifier(reading, common[1])))
    if mention := names.exact(reading, first):
        found.append(("name", mention.stop))
    return max(found, key=lambda kind: kind[1], default=("", first))


def _after_comma(reading: Reading, last: RuledOut) -> RuledOut | None:
    """More of the same kind goes on with the list. Deployments are opposites: "not cloud, self-hosted"."""
    first = last.stop
    field, stop = _kind(reading, first)
    if field == "deployment" or {reading.key(stop - 1), reading.key(stop)} & _PREFERRED:
        return None
    # Where the collection does not know the last item, capitals are the only sign of a list.
    if (
        last.field == "name"
        and last.reason
        and not (last.label.islower() or reading.quote(first, first + 1).islower())
    ):
        return _known(reading, first, firm=False) or _unknown(reading, first)
    return _known(reading, first, firm=False) if field == last.field else None


def _following(reading: Reading, last: RuledOut) -> RuledOut | None:
    """The next item of a list. A comma alone may end the negation, as in "not Slack, self-hosted"."""
    stop = last.stop
    if reading.key(stop) in _JOINS:
        first, both = _past_fillers(reading, stop + 1), reading.key(stop) == "and"
        if both:
            return _known(reading, first, firm=False) if first == stop + 1 else None
        return _either_way(reading, first) or _unknown(reading, first)
    gap = reading.words[stop].gap if reading.is_open(stop) else ""
    goes_on = any(reading.key(position) in ("or", "nor") for position in range(stop + 1, stop + 6))
    two_names = last.field == "name" and names.exact(reading, stop)
    if "/" in gap or ("," in gap and (goes_on or two_names)):
        return _known(reading, stop, firm=False)
    return _after_comma(reading, last) if "," in gap else None


def _enter(reading: Reading, start: int, items: list[RuledOut], keep_words: bool) -> None:
    end = reading.words[items[-1].stop - 1].end
    for applied in (True, False):
        if group := [item for item in items if (item.rows is not None) == applied]:
            constraint = Constraint(
                field=group[0].field,
                label=f"not {text.listing([item.label for item in group], 'or')}",
                start=start,
                end=end,
                values=[value for item in group for value in item.values],
                negated=True,
                reason=group[0].reason,
            )
            mask = (
                ~reading.index.mask([row for item in group for row in item.rows or []]) if applied else None
            )
            reading.constrain(constraint, mask, cut=applied or not keep_words)


def read_suffixed(reading: Reading) -> None:
    """As in "PHP-free"."""
    for match, first, stop in reading.matches(_SUFFIXED):
        value = reading.longest(first, reading.index.vocabulary.find)
        if value and value[1] == stop - 1 and (item := _known(reading, first, firm=True)):
            item.stop = stop
            _enter(reading, match.start(), [item], keep_words=False)


def _list_before(reading: Reading, stop: int, field: str = "") -> list[int]:
    """Where each item starts in the list of values or names that ends here. All are of one field."""
    for first in range(max(0, stop - LONGEST_PHRASE), stop):
        kind, end = _kind(reading, first)
        if end == stop and field in ("", kind):
            if reading.key(first - 1) in _JOINS:
                return [*_list_before(reading, first - 1, kind), first]
            if reading.words[first].gap.strip() in (",", "/"):
                return [*_list_before(reading, first, kind), first]
            return [first]
    return []


def read_trailing(reading: Reading) -> None:
    """As in "PHP excluded". But "Docker not required" asks for nothing either way."""
    for match, cue, after in reading.matches(AFTERTHOUGHT):
        if reading.pause_before(cue) or not reading.is_open(cue - 1):
            continue
        firsts, ends = _list_before(reading, cue), reading.ends_before(after)
        # "With optional sync" describes what follows.
        if not (
            reading.pause_before(after) or (reading.short and (ends or (firsts and match[0] != "optional")))
        ):
            continue
        start = reading.words[firsts[0] if firsts else cue - 1].start
        if match["waived"]:
            reading.take(start, match.end(), "waived", cut=bool(firsts))
            continue
        items = [item for first in firsts if (item := _known(reading, first, firm=True))]
        if not firsts and reading.short and ends and reading.key(cue - 1) not in text.STOP_WORDS:
            items = [_unlisted(reading.quote(cue - 1, cue), after)]
        if items:
            items[-1].stop = after
            _enter(reading, start, items, keep_words=False)


def read(reading: Reading) -> None:
    for match, cue, after in reading.matches(_CUE):
        word = match[0].lower()
        firm = bool(match["minus"]) or word == "non"
        first = cue if match["minus"] else _past_fillers(reading, after)
        # "No-code" is a subject, and so is "no code" where the collection lists it.
        if not firm and (
            reading.query[match.end() :].startswith("-")
            or reading.longest(cue, reading.index.vocabulary.find)
        ):
            continue
        statement = bool(_STATEMENT.match(word)) or reading.key(cue - 1) in _AUXILIARIES
        plain = word in ("no", "not", "without", "neither") and not statement
        item = _either_way(reading, first) if plain else _known(reading, first, firm)
        if not item and not statement and word != "non":
            item = _unknown(reading, first)
        items = []
        while item:
            items.append(item)
            item = _following(reading, item)
        if items:
            # Descriptions themselves say "no database" and "without ads".
            keep_words = word.endswith(("no", "without", "rather than", " of", "besides"))
            _enter(reading, match.start(), items, keep_words)
