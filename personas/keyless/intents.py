"""Recognising a message that is about something other than the current screen.

A cue is the kind of word that such a message has, and the examples place it by meaning. Words that neither
accounts for are the message's topic.
"""

import re
from dataclasses import dataclass
from functools import cached_property

from rapidfuzz import fuzz, process

from rag.embeddings import embed
from samepage_core.english.messages import content, frame_and_topic, plain, stems
from samepage_core.english.text import split, stem

# Cosine similarity to the nearest example: enough along with a cue, and enough by itself.
CUED, ALIKE = 0.45, 0.75

EARLIER = (
    r"(?:earlier|before|previous(?:ly)?|ago|recently|lately|yesterday|so far|just now|last time|in the past"
    r"|this (?:morning|afternoon|session)|today|while i was|while back|history|past)"
)
_TOLD = (
    r"(?:sa(?:y|id|ying)|t(?:ell|old)\w*|show\w*|mention\w*|answer\w*|repl\w+|respon\w+|suggest\w*"
    r"|recommend\w*|f[io]u?nd|list\w*|g[ia]ve|wr[io]te|talk\w*)"
)
_DID = r"(?:do|did|done|doing|click\w*|press\w*|chang\w+|touch\w*|work\w* on|up to|actions?|steps?|activity)"
_FAILED = (
    r"(?:wrong|fail\w*|errors?|problems?|issues?|broke\w*|trouble|crash\w*|warnings?|bl[eo]w|struggl\w+|bad"
    r"|not work\w*|t work)"
)


@dataclass(frozen=True)
class Intent:
    name: str
    cue: str
    examples: str
    # Without its cue, a message of this kind reads just like a question about the screen.
    needs_cue: bool = False
    # Its cue is proof enough, whatever else the message names.
    decisive: bool = False

    @cached_property
    def sentences(self) -> list[str]:
        return [sentence.strip() for sentence in self.examples.split("|")]

    def cued_by(self, words: list[str]) -> bool:
        return bool(re.search(rf"\b(?:{self.cue})\b", " ".join(words)))


INTENTS = [
    Intent(
        "said",
        rf"(?:did|had|have|were|was it|was that) (?:you|u) (?:\w+ )?{_TOLD}|you (?:just |ve )?(?:said|told"
        rf"|showed|mentioned|gave|found|suggested|were saying)"
        r"|your (?:\w+ )?(?:answer|reply|response|message)|(?:repeat|say) (?:that|it|yourself)"
        r"|we (?:\w+ )?(?:talk|discuss|chat|spe?ak|spoke|cover)\w*\b(?! to\b| with\b)",
        """what did you show me earlier|what did you just say|what did you tell me before
        |repeat your last answer
        |say that again|remind me what you said|what was your previous reply|what were we talking about
        |what did we discuss|what was that thing you mentioned|what did you find, suggest or recommend
        |come again|what was that again""",
        decisive=True,
    ),
    Intent(
        "asked",
        r"i (?:\w+ )?(?:ask|asked|asking|say|said|tell you|told you)|my (?:\w+ ){0,2}questions?",
        """what did I ask you earlier|what was my last question|what did I just say|what have I asked so far
        |remind me what I asked before|what was my first question""",
    ),
    Intent(
        "went wrong",
        rf"{_FAILED} (?:\w+ )*{EARLIER}|{EARLIER} (?:\w+ )*{_FAILED}|went wrong|(?:was"
        rf"|were) (?:\w+ ){{1,3}}{_FAILED}",
        """what went wrong earlier|did anything fail before|were there any errors recently|what was that error
        |what problems did I have today|what broke a while ago|what was I struggling with|show past failures
        |what was the last error message|did something not work previously|any issues or trouble lately""",
        needs_cue=True,
    ),
    Intent(
        "did",
        rf"(?:did|have|was|had) i (?:\w+ )?{_DID}|i (?:just |last )?(?:did|clicked|pressed|changed)"
        rf"|my (?:\w+ ){{1,2}}{_DID}"
        rf"|just (?:happened|changed)|(?:happened|changed) (?:\w+ )*{EARLIER}|where was i",
        """what did I just do|what was the last thing I did|what have I been doing|what did I click
        |what did I change a moment ago|what was my last action|show my recent activity|what just happened
        |what was I working on before|recap my latest steps|where was I|what button did I press""",
        needs_cue=True,
    ),
    Intent(
        "tabs",
        r"(?:another|other|different|second|separate|many|multiple|more than one) (?:browser )?(?:tab"
        r"|window|browser|device|session)s?"
        r"|open (?:\w+ )?(?:elsewhere|twice|(?:any|some)where else)",
        """is this open in another tab|do I have this page open somewhere else|what is in my other tabs
        |how many browser tabs do I have open|what does my other window show|am I using this on another device
        |is it open twice|what is the value in the other tab""",
        needs_cue=True,
        decisive=True,
    ),
    Intent(
        "memories",
        r"you (?:\w+ )?(?:remember|remembered|recall|memori[sz]ed?)|to remember|memories|know about me",
        """what do you remember|what do you know about me|list my memories|show what you have memorised
        |what did I ask you to remember|which memories have you saved|do you recall what I told you""",
        decisive=True,
    ),
    Intent(
        "abilities",
        r"(?:can|could|do) you (?:\w+ )?(?:do|help)|(?:who|what) are you|can i ask|^help(?: me)?$"
        r"|you (?:capable|able|good)",
        """what can you do|how can you help me|who are you|what are you capable of|help|what can I ask you
        |how do you work|what are you good for|introduce yourself|what are your features
        |how do I use this chat""",
    ),
    Intent(
        "greeting",
        r"^(?:hi|hello|hey|hiya|howdy|yo|greetings|good (?:morning|afternoon|evening))(?: \w+)?$"
        r"|how are you$",
        "hi|hello there|hey|good morning|good afternoon|good evening|how are you|howdy|anyone there",
    ),
    Intent(
        "thanks",
        r"^(?:\w+ )?(?:thanks|thank you|thx|cheers|bye|goodbye)(?: \w+){0,2}$",
        "thanks|thank you very much|great, that helps|cheers|perfect|okay, got it|bye|thanks a lot",
    ),
]
VOCABULARY = sorted({word for intent in INTENTS for word in split(intent.examples)})


@dataclass(frozen=True)
class Meant:
    intent: Intent
    topic: str
    # Sure enough to set aside an answer that the screen has.
    sure: bool


def _respelled(word: str) -> str:
    near = len(word) > 4 and process.extractOne(word, VOCABULARY, scorer=fuzz.ratio, score_cutoff=83)
    return near[0] if near and near[0][0] == word[0] and stem(near[0]) != stem(word) else word


def _match(intent: Intent, frame: str, words: list[str], about: str) -> tuple[float, Meant] | None:
    cued = intent.cued_by(words)
    if intent.needs_cue and not cued:
        return None
    asked, *examples = embed([frame, *intent.sentences])
    score = max(float(asked @ example) for example in examples)
    if score < (ALIKE if not cued else CUED - 0.15 * intent.decisive):
        return None
    known = stems(intent.examples)
    cue_words = re.compile(f"{EARLIER}|{_TOLD}|{_DID}|{_FAILED}")
    unknown = [w for w in content(" ".join(words)) if stem(w) not in known and not cue_words.fullmatch(w)]
    topic = " ".join([*(unknown if score < ALIKE + 0.05 else []), *content(about)])
    return score + cued, Meant(intent, topic, sure=cued and (intent.decisive or not topic))


def recognise(text: str, *, cued_only: bool) -> Meant | None:
    frame, about = frame_and_topic(plain(text) or text)
    words = [_respelled(word) for word in split(frame)]
    candidates = [intent for intent in INTENTS if not cued_only or intent.cued_by(words)]
    matches = filter(None, (_match(intent, " ".join(words), words, about) for intent in candidates))
    return max(matches, key=lambda match: match[0], default=(0, None))[1]


def warm() -> None:
    embed([sentence for intent in INTENTS for sentence in intent.sentences])
