"""What a mistyped word or name may have been. A slip is a wrong, missing, extra or swapped letter."""

from collections.abc import Collection, Mapping
from typing import TypeVar

from rapidfuzz import fuzz, process
from rapidfuzz.distance import OSA
from rapidfuzz.utils import default_process

Key = TypeVar("Key")

# One slip in five letters.
SIMILAR = 0.8
# A shorter word is one slip away from too many others.
SHORTEST = 3
# Out of 100.
SAME_NAME = 86
SAME_PART = 78


def corrections(typed: str, known: Collection[str]) -> list[tuple[str, float]]:
    """The five most similar, best first, each with a score from `SIMILAR` to 1."""
    found = process.extract(typed, known, scorer=OSA.normalized_similarity, score_cutoff=SIMILAR)
    return [(word, score) for word, score, _ in found]


def begins(typed: str, word: str) -> bool:
    """Whether `typed` is the word or its start, but for one slip."""
    slips = 1 if len(typed) >= SHORTEST else 0
    return any(
        OSA.distance(typed, meant, score_cutoff=slips) <= slips for meant in (word, word[: len(typed)])
    )


def named(typed: str, titles: Mapping[Key, str], limit: int) -> list[Key]:
    """The titles that `typed` spells, in any case and order of words, then those that hold all its words."""
    found = process.extract(
        typed,
        titles,
        scorer=fuzz.token_sort_ratio,
        processor=default_process,
        score_cutoff=SAME_NAME,
        limit=limit,
    )
    keys = [key for _, _, key in found]
    if words := set(default_process(typed).split()):
        keys += [key for key, title in titles.items() if words <= set(default_process(title).split())]
    return list(dict.fromkeys(keys))[:limit]


def containing(typed: str, texts: list[str], limit: int) -> list[int]:
    """The positions of the texts that have a part like `typed`, whatever their spaces."""
    found = process.extract(typed, texts, scorer=fuzz.partial_ratio, score_cutoff=SAME_PART, limit=limit)
    return [position for _, _, position in found]
