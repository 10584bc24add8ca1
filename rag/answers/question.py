"""What a question asks for, and which of its words an answer must account for."""

import re
from collections.abc import Collection
from dataclasses import dataclass
from itertools import pairwise

from samepage_core.english import typos

from . import english, lexicon
from .lexicon import FUNCTION_WORDS, KNOWN, LIGHT_WORDS, SCALES, graded, stem

MAX_WORDS = 40

_AUXILIARIES = "is are am was were do does did has have had can could will would should"
_CONTRACTIONS = [
    (re.compile(pattern, re.IGNORECASE), expansion)
    for pattern, expansion in {
        r"\bcan'?t\b|\bcannot\b": "can not",
        r"\bwon'?t\b": "will not",
        r"\b(is|are|was|were|do|does|did|has|have|had|could|would|should)n'?t\b": r"\1 not",
        r"\b(what|who|where|when|how|that|there)'?s\b|\b(it)'s\b": r"\1\2 is",
        r"\bi'?m\b": "i am",
        r"'s\b": " s",
        r"'(?:re|ve|ll|d)\b": "",
        r"(?<=\d)(?:st|nd|rd|th)\b|(?<=\d),(?=\d{3})": "",
        r"^\W*(?:(?:hey|hi|so|ok|um|and|please|sorry)\W+)+": "",
        r"^(?:(?:can|could|would|do) you )?(?:please )?(?:tell me|show me|know|remind me|give me)\b": "",
        r"^ (?:if|whether)\b": "is",
    }.items()
]
_KINDS = {
    "wording": r"\b(?:note|doc|document)s? (?:say|contain|about$)"
    r"|^(?:summari[sz]e|read|what is (?:written )?in) .*\b(?:note|doc|document)$",
    "count": r"\bhow many\b|^count\b|\bcount of\b|\bthe count\b",
    "amount": r"\b(?:how|what) much\b",
    "reason": r"\bwhy\b",
    "measure": rf"\bhow (?:(?:{'|'.join(SCALES)})\b|(?!about|else)\w+ (?:is|are|was|were)\b)",
    "time": r"^(?:\w+ ){0,2}when\b|\bwhen$|\bwhat (?:day|date)\b",
    "person": r"\bwho(?:m|se)?\b",
    "place": r"\bwhere\b",
    "code": r"\bnumber$|\bnumber (?:is|for)\b",
}
_LIMIT = re.compile(
    r"\b(?:(?P<above>over|above|after|exceed\w*|at least)|under|below|before|at most|(?P<graded>\w+) than)"
    r" (?P<number>\d[\d.:]*(?: ?[ap]m)?)"
)
_BEFORE_NOUN = (
    "the my our a an any this that these those his her their your of s which what many much in for at on"
)
_KIND_FOLLOWS = re.compile(r"\b(?:what|many|much|which(?: of \w+)?|\w{3,}est|best|worst|(?:most|least) \w+)$")
_ASKED = re.compile(
    r"(?:(?P<copula>(?:what|who|when|where|how much) (?:is|are|was|were)(?: the| my| our| \w+ s)?)"
    r"|what|which|how many|how much|(?P<owned>does .* have(?: an?)?)) (?P<rest>.+)"
)
_OUTSTANDING = re.compile(r"(?:who|what|which|how many) .*\b(?:still(?: \w+)?|yet|left|needs?) to$")
_NEGATIONS = frozenset(["not", "no", "never", "without", "missing", "lacks", "nobody", "nothing"])
_SPELLINGS = (
    sorted(FUNCTION_WORDS),
    [f"{word.removesuffix('e')}est" for word in SCALES],
    sorted(KNOWN),
    [f"{word}s" for word in lexicon.MEMBERS],
)
_NUMBERS = {word: str(number) for number, word in enumerate(english.NUMBERS.split()) if word != "one"}

# What it costs an answer to leave a word unexplained.
ESSENTIAL, FOCUS, NOUN, POINTED_AT, VERB = 2.0, 1.3, 0.8, 0.25, 0.2


@dataclass
class Term:
    word: str
    weight: float = 1.0
    need: float = VERB
    negated: bool = False
    is_proper: bool = False
    phrase: int = 0  # shared by neighbouring words
    names_kind: bool = False  # "city" in "which city is hottest"
    scale: dict[str, int] | None = None  # set for comparatives and superlatives


@dataclass
class Limit:
    sign: int
    number: str
    inclusive: bool


@dataclass
class Question:
    words: list[str]
    terms: list[Term]
    kind: str
    yes_no: bool
    limit: Limit | None

    @property
    def has_verb(self) -> bool:
        return any(term.need == VERB for term in self.terms)

    @property
    def asks_existence(self) -> bool:
        return self.words[:3] == ["do", "i", "have"] or (self.yes_no and self.words[1:2] == ["there"])

    def has(self, *words: str) -> bool:
        return any(word in self.words for word in words)


def _respell(word: str, vocabulary: Collection[str]) -> list[str]:
    if len(word) < 3 or word in KNOWN or word in vocabulary or not word.isalpha() or graded(word):
        return [word]
    if lexicon.classes(word) or lexicon.hinted(word) or word.removeprefix("un") in KNOWN:
        return [word]
    if any(stem(other) == stem(word) for other in vocabulary if other[:3] == word[:3]):
        return [word]
    for choices in (vocabulary, *_SPELLINGS):
        slips = 2 if len(word) > 7 and choices is vocabulary else 1
        for other in typos.within(slips, word, choices):
            swapped = sorted(word) == sorted(other)
            # One changed letter turns a short word into another real word too often.
            shortened = len(word) < len(other) and (len(word) > 3 or other in FUNCTION_WORDS)
            if swapped or (word[0] == other[0] and (len(word) > 5 or shortened or set(word) == set(other))):
                return [other]
    halves = ([word[:cut], word[cut:]] for cut in range(2, len(word) - 1))
    return next((pair for pair in halves if all(half in vocabulary for half in pair)), [word])


def _words(text: str, vocabulary: Collection[str]) -> list[str]:
    for pattern, expansion in _CONTRACTIONS:
        text = pattern.sub(expansion, text)
    words = lexicon.split(text)[-MAX_WORDS:]
    for index, (first, second) in enumerate(pairwise(words)):
        if first + second in vocabulary and not {first, second} <= FUNCTION_WORDS and second != "s":
            words[index : index + 2] = [first + second, ""]
    words = [part for word in words if word for part in _respell(word, vocabulary)]
    return [word if word in vocabulary else _NUMBERS.get(word, word) for word in lexicon.join_phrases(words)]


def _is_verb(word: str) -> bool:
    return word.endswith(("ing", "ed", "ly")) or word in english.PARTICIPLES.split()


def _term(words: list[str], index: int, in_phrase: bool) -> Term | None:
    word, before, after = words[index], words[max(index - 1, 0)], "".join(words[index + 1 : index + 2])
    if word in ("on", "in", "to", "from", "by") and after in ("", "now", "or", "in", "at", "today"):
        stranded = word == "on" and (before in ("i", "we", "it", "this") or before.endswith("ing"))
        return None if stranded else Term(word, 0.55, 0)
    if word == "how" and after in _AUXILIARIES.split():
        return Term(word, 0.5, 0)
    if word in FUNCTION_WORDS or word == "s":
        return None
    if word in ("more", "less") and not {"than", "which", "who", "what", "or"} & set(words):
        return None
    if adjective := graded(word):
        if adjective in ("much", "little") and after in SCALES:
            return None
        return Term(word, need=FOCUS, scale=SCALES[adjective])
    if word in SCALES and graded(before) in ("much", "little"):
        sign = 1 if graded(before) == "much" else -1
        return Term(word, need=FOCUS, scale={name: sign * way for name, way in SCALES[word].items()})
    if word in SCALES and before == "how":
        return Term(word, need=NOUN if "number" in SCALES[word] else ESSENTIAL)
    if before == "how" and after in ("is", "are", "was", "were"):
        return Term(word, need=FOCUS)
    if word in LIGHT_WORDS:
        return Term(word, 0.8 if in_phrase else 0.5, 0)
    if word in lexicon.ATTRIBUTES or (in_phrase and _is_attribute(word)):
        return Term(word, need=ESSENTIAL)
    if word[0].isdigit():
        return Term(word, need=ESSENTIAL)
    return Term(word, need=NOUN if in_phrase and not _is_verb(word) and word not in english.PHRASES else VERB)


def _is_attribute(word: str) -> bool:
    return word in lexicon.MEMBERS and lexicon.classes(word) <= lexicon.ATTRIBUTES - {
        "duration",
        "quantity",
        "progress",
    }


def _terms(words: list[str], proper: set[str]) -> list[Term]:
    terms: list[Term] = []
    opener, negated, phrase = "", False, 0
    for index, word in enumerate(words):
        negated = negated or word in _NEGATIONS or bool(_OUTSTANDING.match(" ".join(words[:index])))
        if term := _term(words, index, bool(opener)):
            term.negated, term.phrase = negated and word != "missing", phrase
            term.names_kind = bool(_KIND_FOLLOWS.search(" ".join(words[:index])))
            term.is_proper = word in proper and term.need > 0
            shifts_time = word in ("week", "month", "year", "night") and words[index - 1] in ("last", "next")
            term.need = ESSENTIAL if term.is_proper or shifts_time else term.need
            if term.need == NOUN and words[index - 1] in ("this", "these") and not term.scale:
                term.need = POINTED_AT
            terms.append(term)
            # A plural or a verb ends a noun phrase.
            opener = "" if re.search(r"[^su]s$|ed$", word) else opener
        else:
            phrase += 1
            predicate = word in ("is", "are") and words[0] == "which"
            opener = word if predicate or word in _BEFORE_NOUN.split() else ""
    return terms


def _focus(words: list[str]) -> str:
    """The noun that is asked for: "policy" in "what is the returns policy for shoes"."""
    if not (asked := _ASKED.match(" ".join(words))):
        return ""
    phrase: list[str] = []
    for word in asked["rest"].split():
        if word in FUNCTION_WORDS or (phrase and (_is_verb(word) or word in LIGHT_WORDS)):
            break
        phrase.append(word)
    if not phrase or (_is_verb(phrase[-1]) and not asked["owned"]):
        return ""
    return phrase[-1 if asked["copula"] else 0]


def parse(text: str, vocabulary: Collection[str]) -> Question:
    """`vocabulary` is the screen's words, against which typos are corrected."""
    text = text[-1000:].replace("’", "'")
    words = _words(text, vocabulary)
    sentence = " ".join(words)
    limit = None
    if found := _LIMIT.search(sentence):
        scale = SCALES.get(graded(found["graded"] or ""), {"": 1 if found["above"] else -1})
        limit = Limit(list(scale.values())[-1], found["number"], found[0].startswith("at "))
        words = sentence.replace(found[0], "", 1).split()
    proper = (
        set() if text.istitle() else {word.lower() for word in re.findall(r"(?<=[a-z] )[A-Z][a-z]+", text)}
    )
    terms = _terms(words, proper)
    focus = _focus(words)
    for term in terms:
        if term.word == focus and term.need and focus not in english.PHRASES:
            term.need = max(term.need, FOCUS)
            term.names_kind |= words[0] in ("when", "where", "how")
    kind = next((kind for kind, pattern in _KINDS.items() if re.search(pattern, sentence)), "")
    if kind == "count" or "have" in words:
        # What there is now is all that there is, so "now" does not ask for the current one.
        terms = [term for term in terms if term.word not in ("now", "currently")]
    opening = "".join(words[:1])
    yes_no = not kind and (opening in _AUXILIARIES.split() or opening.startswith("any")) and "or" not in words
    return Question(words, terms, kind, yes_no, limit)
