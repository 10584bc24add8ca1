"""How well a piece of the screen accounts for each word of a question: by stem, word class or meaning."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import cache

import numpy as np

from rag.embeddings import Vectors, active_model, embed
from uistate.problems import is_failing

from . import english, lexicon
from .lexicon import FUNCTION_WORDS, classes, stem, tokens
from .question import FOCUS, NOUN, VERB, Question, Term

MAX_EMBEDDED = 32
SAME, SYNONYM, HINT, RELATED = 1.0, 0.75, 0.68, 0.56
EXPLAINED = 0.45

# For each term of the question, by position, how well it is accounted for.
Cover = dict[int, float]


@dataclass
class Match:
    cover: Cover = field(default_factory=dict)
    opposed: Cover = field(default_factory=dict)
    share: float = 0.0  # how much of the screen's phrase the question used


def merge(*covers: Cover) -> Cover:
    merged: Cover = {}
    for cover in covers:
        for term, strength in cover.items():
            merged[term] = max(strength, merged.get(term, 0))
    return merged


def scaled(cover: Cover, factor: float) -> Cover:
    return {term: strength * factor for term, strength in cover.items()}


@cache
def common_vectors(model: str) -> dict[str, Vectors]:
    """Words that many screens use, embedded once so that they cost a question nothing."""
    return dict(zip(lexicon.MEMBERS, embed(lexicon.MEMBERS, model), strict=True))


def _by_wording(term: Term, words: Iterable[str]) -> dict[str, float]:
    """Negative for an opposite."""
    own = classes(term.word) - {"person", "place"} | {term.word} & {"person", "place"}
    hinted = lexicon.hinted(term.word).union(term.scale or ())
    plain = term.word.removeprefix("un")
    opposed = lexicon.opposed(own | hinted) | (classes(plain) - {"person"} if plain != term.word else set())
    root, positive = stem(term.word), stem(plain)
    found = {}
    for word in words:
        other, theirs = stem(word), classes(word)
        if other == root:
            found[word] = SAME if word == term.word else SAME - 0.05
        elif other == positive or word == f"un{term.word}":
            found[word] = -SAME
        elif theirs & own:
            found[word] = SYNONYM
        elif theirs & hinted:
            found[word] = HINT
        elif theirs & opposed:
            found[word] = -HINT
        elif "status" in theirs and own & lexicon.STATES:
            found[word] = 0.5
        elif (other.startswith(root) and len(root) > 3 - (term.need > NOUN)) or (
            root.startswith(other) and len(other) > 3
        ):
            found[word] = 0.55 if word.isalpha() else 0
    return found


class Matcher:
    def __init__(self, question: Question, headings: list[str], values: list[str], by_meaning: bool) -> None:
        """`headings` and `values` are the screen's words, of which only the first few are embedded."""
        self.question = question
        self._hits: dict[str, Cover] = {}
        self._matches: dict[str, Match] = {}
        vocabulary = list(dict.fromkeys([*headings, *values]))
        vague = []
        for index, term in enumerate(question.terms):
            found = _by_wording(term, vocabulary)
            for word, strength in found.items():
                self._hits.setdefault(word, {})[index] = strength
            plain = term.word.isalpha() and not term.scale and term.word not in english.PHRASES
            if term.need and plain and max(found.values(), default=0) < 0.9:
                vague.append(index)
        if vague and by_meaning:
            taken = {word for word, hit in self._hits.items() if max(hit.values()) > 0.9}
            self._relate(vague[:8], [word for word in vocabulary if word not in taken], set(headings))

    def _relate(self, vague: list[int], vocabulary: list[str], headings: set[str]) -> None:
        common = common_vectors(active_model())
        words = [
            word for word in vocabulary if word.isalpha() and len(word) > 2 and word not in FUNCTION_WORDS
        ]
        asked = [self.question.terms[index].word for index in vague]
        rare = [*asked, *[word for word in words if word not in common][:MAX_EMBEDDED]]
        vectors = common | dict(zip(rare, embed(rare), strict=True))
        words = [word for word in words if word in vectors]
        for index, term in zip(vague, asked, strict=True) if words else ():
            cosines = np.array([vectors[word] for word in words]) @ vectors[term]
            for word, cosine in zip(words, cosines.tolist(), strict=True):
                # Siblings lie close together (colour and size, Porto and Madrid), so nouns must lie closer.
                floor = 0.42 if self.question.terms[index].need > VERB else 0.3
                floor += 0.1 * (word not in headings) + 0.08 * bool(classes(word) and classes(term))
                if cosine > floor:
                    self._hits.setdefault(word, {}).setdefault(index, min(RELATED, 2.5 * (cosine - floor)))

    def match(self, text: str) -> Match:
        if text not in self._matches:
            self._matches[text] = self._match(tokens(text))
        return self._matches[text]

    def _match(self, words: tuple[str, ...]) -> Match:
        if self._hits.keys().isdisjoint(words):
            return _NOTHING
        hits = [self._hits.get(word, {}) for word in words]
        used = [
            max(map(abs, hit.values()), default=word in self.question.words)
            for word, hit in zip(words, hits, strict=True)
        ]
        share = sum(used) / len(words)
        if len(words) > 1 and all(
            word in FUNCTION_WORDS for word, hit in zip(words, hits, strict=True) if hit
        ):
            return _NOTHING
        found = [{term: strength for term, strength in hit.items() if strength > 0} for hit in hits]
        opposed = [{term: -strength for term, strength in hit.items() if strength < 0} for hit in hits]
        factor = 0.8 + 0.2 * share if len(words) < 9 else 0.65
        if len(words) == 2 and words[0] == "total" and not hits[1] and words[1].endswith("s"):
            factor = 0.5  # a count of something else, not a sum of money
        if words[0] in ("not", "no"):
            found, opposed = opposed, found
        return Match(scaled(merge(*found), factor), scaled(merge(*opposed), factor), share)

    def cover(self, *texts: str) -> Cover:
        return merge(*(self.match(text).cover for text in texts))

    def status(self, text: str) -> Match:
        """A failing status also answers to every word for failure."""
        own = self.match(text)
        if len(text) > 40 or not is_failing(text):
            return own
        bad = self.match("faulty")
        return Match(merge(own.cover, bad.cover), merge(own.opposed, bad.opposed), own.share)

    def gain(self, cover: Cover) -> float:
        return sum(self.question.terms[term].weight * strength for term, strength in cover.items())

    def score(self, cover: Cover, nearby: Cover, selects: bool = False, lenient: bool = True) -> float:
        """What is explained, less what is not. Words found `nearby`, in the same widget, are half excused.

        So is the word for the kind of thing wanted, if the answer `selects` things by something else.
        """
        terms, missed = self.question.terms, 0.0
        understood = {
            terms[index].phrase for index, strength in cover.items() if strength > EXPLAINED and lenient
        }
        for index, term in enumerate(terms):
            need = term.need
            if (selects and term.names_kind) or (
                need == NOUN and term.phrase in understood and not term.scale
            ):
                need = min(need, 0.3)
            elif need == NOUN and selects and not term.scale:
                need = 0.55
            elif (
                need == FOCUS
                and selects
                and terms[index - 1].scale
                and terms[index - 1].phrase == term.phrase
            ):
                need = 0.4
            excuse = (
                0.6 * nearby.get(index, 0)
                if need <= NOUN or (need == FOCUS and self.question.kind in ("time", "place"))
                else 0
            )
            missed += need * max(0, 1 - cover.get(index, 0) / EXPLAINED) * (1 - excuse)
        return self.gain(cover) - missed * (1 if missed < 0.85 else 3)


_NOTHING = Match()
