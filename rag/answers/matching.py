"""How well a piece of the screen accounts for each word of a question: by stem, word class or meaning."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import cache

import numpy as np

from rag.embeddings import Vectors, embed
from uistate.problems import is_failing

from ..options import options
from . import english, lexicon
from .lexicon import FUNCTION_WORDS, classes, stem, tokens
from .question import FOCUS, NOUN, VERB, Question, Term

MAX_EMBEDDED = 32
SAME, SYNONYM, HINT, RELATED = 1.0, 0.75, 0.68, 0.56
EXPLAINED = 0.45

# For each term of the question, by position, how well it is accounted for.
Cover = dict[int, float]


# The least cosine at which words count as related. Siblings lie close together (colour and size, Porto and
# Madrid), so nouns, values and words of different known classes must lie closer.
FLOOR = {"verb": 0.33, "noun": 0.45, "value": 0.1, "known": 0.08}
# What an unexplained word costs in place of its need, when the rest of the question makes up for it.
EXCUSED = {"kind": 0.3, "neighbour": 0.3, "setting": 0.55, "nearby": 0.6}
TOLERATED = 0.85
_DENIALS = ("not", "no", "awaiting")
_FAILURE = "faulty"  # stands for every failing status


@dataclass(eq=False)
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


def _overlap(first: str, second: str) -> bool:
    """As in "temp" and "temperature", or "time" and "showtime"."""
    short, long = sorted((first, second), key=len)
    return len(short) > 3 and (
        long.startswith(short) or (long.endswith(short) and len(long) > len(short) + 3)
    )


def _kinship(first: str, second: str) -> float:
    """Of two words with one stem."""
    if first.removesuffix("s") == second.removesuffix("s"):
        return SAME if first == second else SAME - 0.05
    meanings = [classes(word) & lexicon.ATTRIBUTES for word in (first, second)]
    return 0 if all(meanings) and meanings[0].isdisjoint(meanings[1]) else SAME - 0.12


def _by_wording(term: Term, words: Iterable[str]) -> dict[str, float]:
    """Negative for an opposite."""
    own = classes(term.word) - {"person", "place"} | {term.word} & {"person", "place"}
    hinted = lexicon.hinted(term.word).union(term.scale or ())
    plain = term.word.removeprefix("un")
    opposed = lexicon.opposed(own | hinted) | (
        (classes(plain) | lexicon.hinted(plain)) - {"person"} if plain != term.word else set()
    )
    root, positive = stem(term.word), stem(plain)
    found = {}
    for word in words:
        other, theirs = stem(word), classes(word)
        if other == root:
            found[word] = _kinship(term.word, word)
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
        elif word.isalpha() and _overlap(root, other):
            found[word] = RELATED
    return found


class Matcher:
    def __init__(self, question: Question, headings: list[str], values: list[str], by_meaning: bool) -> None:
        """`headings` and `values` are the screen's words, of which only the first few are embedded."""
        self.question = question
        self._hits: dict[str, Cover] = {}
        self._matches: dict[tuple[str, ...], Match] = {}
        numbers = [term.word for term in question.terms if term.word[0].isdigit()]
        vocabulary = list(dict.fromkeys([*headings, *values, *numbers, _FAILURE]))
        vague = []
        for index, term in enumerate(question.terms):
            found = _by_wording(term, vocabulary)
            for word, strength in found.items():
                self._hits.setdefault(word, {})[index] = strength
            plain = term.word.isalpha() and not term.scale and term.word not in english.PHRASES
            if (
                term.need
                and plain
                and not term.is_proper
                and all(found.get(word, 0) < 0.85 for word in headings)
            ):
                vague.append(index)
        if vague and by_meaning:
            taken = {word for word, hit in self._hits.items() if max(hit.values()) > 0.9}
            self._relate(vague[:8], [word for word in vocabulary if word not in taken], set(headings))
        self._telling = {*self._hits, *question.words, *headings, *_DENIALS}

    def _relate(self, vague: list[int], vocabulary: list[str], headings: set[str]) -> None:
        common = common_vectors(options().EMBEDDING_MODEL)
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
                floor = FLOOR["noun" if self.question.terms[index].need > VERB else "verb"]
                floor += FLOOR["value"] * (word not in headings)
                floor += FLOOR["known"] * bool(classes(word) and classes(term))
                if cosine > floor:
                    self._hits.setdefault(word, {}).setdefault(index, min(RELATED, 2.5 * (cosine - floor)))

    def match(self, text: str) -> Match:
        words = tokens(text)
        if self._hits.keys().isdisjoint(words):
            return _NOTHING
        # Thousands of rows such as "Order 1" to "Order 9000" differ only in words that the question lacks.
        shape = tuple(word if word in self._telling else "" for word in words)
        if shape not in self._matches:
            self._matches[shape] = self._match(shape)
        return self._matches[shape]

    def _match(self, words: tuple[str, ...]) -> Match:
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
        if (
            words[0] == "total"
            and share < 0.4
            and (words[-1].endswith("s") or words[-1] in english.UNITS.split())
        ):
            return _NOTHING  # a total of something else, not of money
        if words[0] in _DENIALS and not hits[0]:
            found, opposed = opposed, found
        return Match(scaled(merge(*found), factor), scaled(merge(*opposed), factor), share)

    def cover(self, *texts: str) -> Cover:
        return merge(*(match.cover for match in dict.fromkeys(map(self.match, texts))))

    def status(self, text: str) -> Match:
        """A failing status also answers to every word for failure."""
        own = self.match(text)
        if len(text) > 40 or not is_failing(text):
            return own
        bad = self.match(_FAILURE)
        return Match(merge(own.cover, bad.cover), merge(own.opposed, bad.opposed), own.share)

    def gain(self, cover: Cover) -> float:
        return sum(self.question.terms[term].weight * strength for term, strength in cover.items())

    def score(self, cover: Cover, nearby: Cover, selects: bool = False, lenient: bool = True) -> float:
        """What is explained, less what is not. `nearby` is what the rest of the widget would explain.

        An answer that `selects` things by something else need not explain the word for their kind.
        """
        terms, missed = self.question.terms, 0.0
        typed = self.question.kind in ("time", "place")
        understood = {terms[index].phrase for index, strength in cover.items() if strength > EXPLAINED}
        for index, term in enumerate(terms):
            need = term.need
            near = nearby.get(index, 0)
            if (
                typed
                and not term.scale
                and need > NOUN
                and near > 0.8
                and not term.is_proper
                and term.word.isalpha()
            ):
                need = NOUN
            if (
                selects
                and term.names_kind
                and not term.scale
                and need <= FOCUS
                and (near < 0.97 or self.question.kind)
            ):
                need = min(need, EXCUSED["kind"])
            elif (
                (need == NOUN or (need == FOCUS and typed))
                and not term.scale
                and lenient
                and term.phrase in understood
            ):
                need = EXCUSED["neighbour"]
            elif need == NOUN and not term.scale and selects and lenient:
                need = EXCUSED["setting"]
            if need <= NOUN or (need == FOCUS and typed):
                need *= 1 - EXCUSED["nearby"] * near
            missed += need * max(0, 1 - cover.get(index, 0) / EXPLAINED) ** (0.5 if need > NOUN else 1)
        return self.gain(cover) - missed if missed < TOLERATED else -missed


_NOTHING = Match()
