"""A query as words with their places, and what has been understood of it so far."""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import TypeVar

from samepage_core.english import text

from ..index.memory import Index, Mask
from ..state.understanding import Constraint, Entity, Signals

T = TypeVar("T")

LONGEST_PHRASE = 8
# Past this many words a query is a sentence, where "like", "not" and "web" are mostly just words.
SHORT_WORDS = 12
# Nouns that say what kind of thing is wanted, and nothing about its subject.
GENERIC = text.wordset("""
    app apps application applications tool tools software program programs service services solution
    solutions option options product products one ones thing things stuff something anything everything all
    show list
""")
NEGATED_VERB = r"(?:that |which |i )?(?:(?:is|are|does|do|must|should|can?|wo)(?:n['’]?t| not)|cannot)"
# What follows a thing to waive it or to rule it out.
AFTERTHOUGHT = re.compile(
    r"\b(?:(?:is |are )?(?P<waived>optional|(?:not|(?:is|are)n['’]?t) "
    r"(?:required|needed|necessary|essential|mandatory|important|excluded|a must|a requirement))"
    r"|(?:is |are |(?:must|should) be )?(?:excluded|ruled out|left out|banned|forbidden|unwanted|avoided"
    r"|(?:not|(?:is|are)n['’]?t) (?:allowed|wanted|acceptable|permitted|an option)))\b",
    re.I,
)
_PAUSE = re.compile(r"[,;!?()\n]|[.:]\s")


@dataclass(frozen=True)
class Word:
    key: str
    start: int
    end: int
    # What stands between this word and the one before it.
    gap: str


class Reading:
    """Positions are those of words; a phrase runs from `first` up to, but without, `stop`."""

    def __init__(self, query: str, index: Index, private: bool = False) -> None:
        self.query, self.index, self.private = query, index, private
        found = list(text.WORD.finditer(query))
        ends = [0, *(match.end() for match in found)]
        self.words = [
            Word(text.fold(match[0]), match.start(), match.end(), query[end : match.start()])
            for match, end in zip(found, ends, strict=False)
        ]
        self.signals = Signals()
        self.filters: list[tuple[Constraint, Mask]] = []
        # Rows to put first, and rows that results should resemble.
        self.pinned: list[int] = []
        self.referenced: list[int] = []
        # Phrases that could not filter, and so only nudge the ranking.
        self.nudges: list[str] = []
        self._taken: set[int] = set()
        self._cut: set[int] = set()

    @property
    def short(self) -> bool:
        return len(self.words) - len(self._taken) <= SHORT_WORDS

    def key(self, position: int) -> str:
        return self.words[position].key if self.is_open(position) else ""

    def is_open(self, position: int) -> bool:
        return 0 <= position < len(self.words) and position not in self._taken

    def pause_before(self, position: int) -> bool:
        return not self.is_open(position) or bool(_PAUSE.search(self.words[position].gap))

    def ends_before(self, position: int) -> bool:
        """Whether a noun phrase is over by this word."""
        return self.pause_before(position) or self.key(position) in text.STOP_WORDS | GENERIC

    def phrase_end(self, first: int, most: int = 4) -> int:
        stop = first + 1
        while stop - first < most and not self.ends_before(stop):
            stop += 1
        return stop

    def span(self, first: int, stop: int) -> tuple[int, int]:
        return self.words[first].start, self.words[stop - 1].end

    def quote(self, first: int, stop: int) -> str:
        return self.query[slice(*self.span(first, stop))]

    def longest(self, first: int, look_up: Callable[[str], T | None]) -> tuple[T, int] | None:
        """What the longest known phrase that starts here stands for, and where it stops."""
        key, best = "", None
        for position in range(first, first + LONGEST_PHRASE):
            if not self.is_open(position) or (position > first and self.pause_before(position)):
                break
            key += self.key(position)
            if found := look_up(key):
                best = found, position + 1
        return best

    def matches(self, pattern: re.Pattern[str]) -> Iterator[tuple[re.Match[str], int, int]]:
        """Each match among the words that are still open, with its first and stop."""
        for match in pattern.finditer(self.query):
            inside = self._within(*match.span())
            if inside and all(map(self.is_open, inside)):
                yield match, inside[0], inside[-1] + 1

    def _within(self, start: int, end: int) -> list[int]:
        return [position for position, word in enumerate(self.words) if word.start < end and word.end > start]

    def take(self, start: int, end: int, label: str, *, cut: bool, confidence: float = 1) -> None:
        """Mark characters as understood. Those that are `cut` are no part of the subject."""
        self._taken.update(self._within(start, end))
        self._cut.update(range(start, end) if cut else ())
        entity = Entity(text=self.query[start:end], label=label, confidence=confidence, start=start, end=end)
        self.signals.ner_results.append(entity)

    def constrain(self, constraint: Constraint, mask: Mask | None, *, cut: bool = True) -> None:
        """Without a mask the constraint cannot be applied, and its `reason` says why."""
        constraint.applied = mask is not None
        if mask is not None:
            constraint.matches = int(mask.sum())
            self.filters.append((constraint, mask))
        cut = cut and (constraint.applied or (self.short and not self.private))
        self.signals.constraints.append(constraint)
        self.take(constraint.start, constraint.end, constraint.field, cut=cut)

    def subject(self) -> str:
        """The query without its constraints. Empty if it names no subject."""
        if not self._cut:
            return self.query.strip()
        rest = "".join(" " if place in self._cut else letter for place, letter in enumerate(self.query))
        rest = re.sub(
            r"(?:[\s,;]|\b(?:and|but|that|which|is|are)\b)+$", "", " ".join(rest.split()), flags=re.I
        )
        return rest.replace(" ,", ",").strip(" ,;") if set(text.content_words(rest)) - GENERIC else ""
