"""What a query asks records to list: "self-hosted", "with an API", "written in Go", "license:MIT"."""

import re

import numpy as np

from samepage_core.english import text

from ..index.vocabulary import SYNONYMS, Value
from ..state.understanding import Constraint
from .reading import GENERIC, Reading

_EXPLICIT = re.compile(r"(?<!\S)(-?)([a-z_]{3,30}):(?!//)(?:\"([^\"]{1,100})\"|([^\s,\"]{1,100}))", re.I)
_HAVING = text.wordset("""
    with has have having supports support supporting offers offering including includes featuring tagged
""")
_PLACING = text.wordset("in on for via using under as from is are")
_RUNNING = text.wordset("work works working run runs running usable available")
_ADVERBS = text.wordset("offline locally")
_LEAD_INS = text.wordset("""
    that which must should runs run running works written built made available hosted licensed deployed
""")
_ARTICLES = text.wordset("a an the my")
_QUALIFIERS = text.wordset("""
    based only support interface client version deployment deployed hosting hosted license licence licensed
    licenced compatible container containers ui
""")
# These never name a subject, as "web" does in "web scraping".
_UNMISTAKABLE = re.compile(r"self.+|onprem.*|opensource|foss|saas")
# An attribute's value is a constraint without any cue only if it is this common, and is rarely just a word.
BARE_RECORDS = 5
BARE_SHARE = 0.8


def past_qualifier(reading: Reading, stop: int) -> int:
    qualified = not reading.pause_before(stop) and reading.key(stop) in _QUALIFIERS
    return stop + 1 if qualified else stop


def is_complete(reading: Reading, stop: int) -> bool:
    """Whether the value that stops here is not the start of a longer noun phrase."""
    return reading.ends_before(stop) or past_qualifier(reading, stop) > stop or "/" in reading.words[stop].gap


def unlisted(reading: Reading, field: str) -> tuple[list[int] | None, str | None]:
    """The rows for a common value that no record lists, or the reason why it cannot be judged."""
    if field in ("interface", "deployment") and field in reading.index.vocabulary.by_field:
        return [], None
    lacking = "does not say what is open source" if field == "license" else f"has no {field} field"
    return None, f"this collection {lacking}"


def _cue(reading: Reading, first: int) -> tuple[str, int]:
    """The word that introduces a value, and where the introduction starts."""
    if reading.pause_before(first):
        return "", first
    start = first - 2 if reading.key(first - 1) in _ARTICLES else first - 1
    cue = reading.key(start)
    # "With X and Y" asks for both.
    if (
        cue == "and"
        and start
        and any(c.end == reading.words[start - 1].end for c in reading.signals.constraints)
    ):
        cue = "with"
    running = cue in _RUNNING and reading.key(first) in _ADVERBS
    if cue not in _HAVING | _PLACING and not running:
        return "", first
    while reading.key(start - 1) in _LEAD_INS:
        start -= 1
    return cue, start


def _is_subject(reading: Reading, listed: list[Value], stop: int) -> bool:
    """If a record says "cloud storage" without listing Cloud, those two words are a subject."""
    if is_complete(reading, stop) or reading.longest(stop, SYNONYMS.get):
        return False
    keywords, pair = reading.index.keywords, text.terms(reading.quote(stop - 1, stop + 1))
    if len(pair) != 2:
        return False
    both = np.intersect1d(keywords.rows_with(pair[0]), keywords.rows_with(pair[1]))
    others = np.setdiff1d(both, [row for value in listed for row in value.rows])
    return any(keywords.phrase_shares(pair, others[:500]))


def _is_distinctive(reading: Reading, listed: list[Value], phrase: str) -> bool:
    count = sum(len(value.rows) for value in listed)
    mentions = min((len(reading.index.keywords.rows_with(term)) for term in text.terms(phrase)), default=0)
    ordinary = phrase.lower() in GENERIC or (len(phrase) <= 2 and phrase.isalnum())
    return not ordinary and count >= BARE_RECORDS and count >= BARE_SHARE * mentions > 0


def _is_constraint(reading: Reading, field: str, listed: list[Value], first: int, stop: int) -> bool:
    phrase, cue = reading.quote(first, stop), _cue(reading, first)[0]
    if _UNMISTAKABLE.fullmatch(text.key(phrase)) and text.key(phrase) in SYNONYMS:
        return True
    complete, qualified = is_complete(reading, stop), past_qualifier(reading, stop) > stop
    if field in ("features", "categories"):
        asked = cue in _HAVING | _RUNNING and complete and (field == "features" or reading.short)
        return asked or (qualified and reading.key(stop) == "support")
    if not listed:
        kind = {reading.key(stop - 1), reading.key(stop)} & {"app", "apps", "tool"}
        return reading.short and (
            qualified or phrase.lower() == "offline" or (complete and bool(cue or kind))
        )
    if phrase.lower() in text.STOP_WORDS or (phrase.lower() == "go" and reading.key(first - 1) == "the"):
        return False
    if (qualified and (reading.short or reading.key(stop) in ("based", "only"))) or (cue and complete):
        return True
    if not reading.short or _is_subject(reading, listed, stop):
        return False
    return field in ("interface", "deployment") or _is_distinctive(reading, listed, phrase)


def _at(reading: Reading, first: int) -> tuple[str, list[Value], int] | None:
    """The field and values that the phrase starting here could mean, and where it stops."""
    found = reading.longest(first, reading.index.vocabulary.find)
    common = reading.longest(first, SYNONYMS.get)
    if found and not (common and common[1] > found[1]):
        listed, stop = found
        # "Desktop app" asks for an interface, even where it is also a category.
        if common and common[1] == stop and reading.key(stop - 1) == "app":
            listed = reading.index.vocabulary.find(common[0].words[0]) or listed
        return listed[0].field, [value for value in listed if value.field == listed[0].field], stop
    return (common[0].field, [], common[1]) if common else None


def _require(reading: Reading, field: str, listed: list[Value], first: int, stop: int) -> None:
    labels = [listed[0].label if len(listed) == 1 else reading.quote(first, stop)]
    while reading.key(stop) == "or":
        following = stop + 2 if reading.key(stop + 1) in _ARTICLES else stop + 1
        if not (other := _at(reading, following)):
            break
        labels.append(reading.quote(stop + 1, other[2]))
        listed, stop = listed + other[1], other[2]
    rows, reason = (
        ([row for value in listed for row in value.rows], None) if listed else unlisted(reading, field)
    )
    start, end = reading.span(_cue(reading, first)[1], past_qualifier(reading, stop))
    values = [value.label for value in listed] or labels
    constraint = Constraint(
        field=field, label=text.listing(labels, "or"), start=start, end=end, values=values, reason=reason
    )
    if rows is None or field in ("features", "categories"):
        reading.nudges += labels
    # Where no field says "offline" or "mobile app", descriptions may.
    described = rows is None and reading.key(stop - 1) in _ADVERBS | {"app"}
    reading.constrain(constraint, None if rows is None else reading.index.mask(rows), cut=not described)


def read(reading: Reading) -> None:
    first = 0
    while first < len(reading.words):
        if not (found := _at(reading, first)):
            first += 1
            continue
        field, listed, stop = found
        # The second half of a compound, as in "multi-cloud", is no value.
        if first == 0 or reading.words[first].gap != "-":
            other = _at(reading, stop + 1) if reading.key(stop) == "or" else None
            either = listed and other and other[1] and field != "categories"
            if either or _is_constraint(reading, field, listed, first, stop):
                _require(reading, field, listed, first, stop)
        first = stop


def read_explicit(reading: Reading) -> None:
    vocabulary = reading.index.vocabulary
    for match, _, _ in reading.matches(_EXPLICIT):
        negated, word, wanted = bool(match[1]), match[2].lower(), match[3] or match[4]
        field = vocabulary.field_named("categories" if word in ("tag", "tags") else text.key(word))
        if not field and (reading.private or not reading.short):
            continue
        listed = [value for value in vocabulary.find(text.key(wanted)) if value.field == field]
        constraint = Constraint(
            field=field or word,
            label=f"not {word}: {wanted}" if negated else f"{word}: {wanted}",
            start=match.start(),
            end=match.end(),
            values=[value.label for value in listed] or [wanted],
            negated=negated,
            reason=None if field else f"this collection has no {word} field",
        )
        mask = reading.index.mask([row for value in listed for row in value.rows])
        if negated:
            mask = ~mask
        reading.constrain(constraint, mask if field else None)
