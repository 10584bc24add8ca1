"""Typos and half-typed words, mended from the collection's own words."""

from bisect import bisect_left

from samepage_core.english import text, typos

from ..index.bm25 import Bm25
from ..state.understanding import FuzzyMatch
from .reading import Reading

# In a longer query the other words carry the meaning, and an unknown word is usually a real one.
MOST_WORDS = 5
COMPLETIONS = 200


def _starting_with(words: list[str], prefix: str) -> list[str]:
    return words[bisect_left(words, prefix) : bisect_left(words, prefix + "\uffff")]


def _mend(keywords: Bm25, word: str, last: bool) -> FuzzyMatch | None:
    def frequency(candidate: str) -> int:
        return len(keywords.rows_with(text.stem(candidate)))

    if last and (completions := _starting_with(keywords.words, word)[:COMPLETIONS]):
        best = max(completions, key=frequency)
        return FuzzyMatch(match=best, original=word, score=round(len(word) / len(best), 2), threshold=0)
    near = typos.corrections(word, _starting_with(keywords.words, word[0]))
    if not near:
        return None
    best, score = max(near, key=lambda found: (found[1], frequency(found[0])))
    return FuzzyMatch(match=best, original=word, score=round(score, 2), threshold=typos.SIMILAR)


def corrected(reading: Reading) -> str:
    """The subject with its unknown words mended, or nothing if none needed it."""
    keywords, words = reading.index.keywords, text.content_words(reading.subject())
    # A mended word would carry the text of a note into the state, a word at a time.
    if len(words) > MOST_WORDS or reading.private:
        return ""
    mended = {
        word: match
        for word, stem in zip(words, text.stems(words), strict=True)
        if len(word) >= typos.SHORTEST and word.isalpha() and stem not in keywords.terms
        if (match := _mend(keywords, word, last=word == reading.words[-1].key))
    }
    if not mended:
        return ""
    known = {match.original.lower() for match in reading.signals.fuzzy_matches}
    reading.signals.fuzzy_matches += [match for word, match in mended.items() if word not in known]
    return " ".join(mended[word].match if word in mended else word for word in words)
