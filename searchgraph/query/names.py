"""Which record a phrase names: exactly, by an alias, by part of its name, or despite a typo."""

import re
from dataclasses import dataclass

from samepage_core.english import text, typos

from ..index.vocabulary import SYNONYMS
from ..state.understanding import FuzzyMatch, ResolvedName
from .reading import GENERIC, Reading

# A word in more records than this is too common to stand for one of their names.
RARE_RECORDS = 5
RARE_IF_CAPITALIZED = 20
LONGEST_PARTIAL = 4


@dataclass(frozen=True)
class Mention:
    rows: list[int]
    first: int
    stop: int
    source: str = "name"
    confidence: float = 1


def exact(reading: Reading, first: int) -> Mention | None:
    if not (found := reading.longest(first, reading.index.named.get)):
        return None
    rows, stop = found
    own = text.key(reading.index.names[rows[0]]) == text.key(reading.quote(first, stop))
    return Mention(rows, first, stop, "name" if own else "alias")


def _partial(reading: Reading, first: int, stop: int) -> Mention | None:
    """The end of a name, as `Copilot` is of `GitHub Copilot`, or a start that no other record mentions."""
    phrase = reading.quote(first, stop)
    words = text.content_words(phrase)
    if not words:
        return None
    rows = min(map(reading.index.keywords.rows_with, text.stems(words)), key=len)
    if len(rows) > (RARE_RECORDS if phrase.islower() else RARE_IF_CAPITALIZED):
        return None

    def fits(row: int) -> bool:
        # A closing acronym says what kind of thing it is, as in `Cursor IDE`.
        own = re.sub(r"\s[A-Z]{2,4}$", "", reading.index.names[row])
        name = [word for word in text.content_words(own) if word not in GENERIC]
        starts = len(rows) == 1 and name[: len(words)] == words
        return len(name) <= LONGEST_PARTIAL and (starts or name[-len(words) :] == words)

    fitting = [int(row) for row in rows if fits(row)]
    return Mention(fitting, first, stop, "partial", 0.85) if len(fitting) == 1 else None


def _fuzzy(reading: Reading, first: int, stop: int) -> Mention | None:
    phrase, index = reading.quote(first, stop), reading.index
    # Words that the collection itself uses are no typos.
    if all(term in index.keywords.terms for term in text.terms(phrase)):
        return None
    if not (near := typos.corrections(text.key(phrase), index.name_keys)):
        return None
    name, score = near[0]
    return Mention(index.named[name], first, stop, "fuzzy", round(score, 2))


def _is_complete(reading: Reading, mention: Mention) -> bool:
    """In "Google Analytics" the name goes on after `Google`. In "Slack self-hosted" it does not."""
    stop = mention.stop
    if reading.ends_before(stop) or reading.longest(stop, SYNONYMS.get):
        return True
    return reading.quote(stop, stop + 1).islower() and not reading.quote(mention.first, stop).islower()


def at(reading: Reading, first: int) -> Mention | None:
    """The record that the whole noun phrase starting here names."""
    if not reading.is_open(first):
        return None
    if (mention := exact(reading, first)) and _is_complete(reading, mention):
        return mention
    stop = reading.phrase_end(first)
    return _partial(reading, first, stop) or _fuzzy(reading, first, stop)


def ending_at(reading: Reading, stop: int) -> Mention | None:
    """The record that the words just before `stop` name."""
    for first in range(max(0, stop - LONGEST_PARTIAL), stop):
        if (mention := exact(reading, first)) and mention.stop == stop:
            return mention
    if not reading.is_open(stop - 1):
        return None
    return _partial(reading, stop - 1, stop) or _fuzzy(reading, stop - 1, stop)


def record(reading: Reading, mention: Mention) -> str:
    """Enter a mention among the signals, and return the record's name."""
    name, original = reading.index.names[mention.rows[0]], reading.quote(mention.first, mention.stop)
    signals = reading.signals
    signals.resolved_tool_names.append(
        ResolvedName(
            name=name, confidence=mention.confidence, source=mention.source, metadata={"text": original}
        )
    )
    if mention.source == "fuzzy":
        signals.fuzzy_matches.append(
            FuzzyMatch(match=name, original=original, score=mention.confidence, threshold=typos.SIMILAR)
        )
    reading.take(*reading.span(mention.first, mention.stop), "name", cut=False, confidence=mention.confidence)
    return name


def read_whole(reading: Reading) -> None:
    """A query that is a record's name asks for that record, whatever its words look like."""
    if rows := reading.index.named.get(text.key(reading.query)):
        mention = exact(reading, 0)
        if not mention or mention.stop != len(reading.words):
            mention = Mention(rows, 0, len(reading.words))
        record(reading, mention)
        reading.pinned += rows


def read_rest(reading: Reading) -> None:
    """Names that merely occur. Many are ordinary words, so they must be written as the record writes them."""
    for first in range(len(reading.words)):
        mention = exact(reading, first)
        if mention and reading.quote(first, mention.stop) == reading.index.names[mention.rows[0]]:
            ordinary = mention.stop == first + 1 and reading.key(first) in text.STOP_WORDS
            if not ordinary and not reading.quote(first, mention.stop).islower():
                record(reading, mention)
