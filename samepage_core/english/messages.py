"""How a message is put: as a request, or with courtesies."""

import re

from .text import FUNCTION_WORDS, split, stem, wordset

# Conversation has more words that say nothing than a search does.
EMPTY_WORDS = FUNCTION_WORDS | wordset("""
    actually anybody anywhere approximately basically bye everyone everything exactly far having hers hmm
    kind kindly mine nobody none nothing oh okay ones ours pls really roughly shall somebody sort thank
    whats whom
""")
_COURTESY = re.compile(
    r"^(?:(?:please|pls|hey|hi|sorry|ok(?:ay)?|now|just|kindly|also|and|go ahead and|let['’]?s|help me"
    r"|(?:can|could|would|will) (?:you|u)|i(?: would|['’]d) like (?:you )?to|i (?:want"
    r"|need) (?:you )?to)\b[ ,]*)+",
    re.IGNORECASE,
)
_ENDING = re.compile(r"(?:,? \b(?:please|pls|for me|thanks|thank you))?[.!?]{0,9}$", re.IGNORECASE)
_ASKING = re.compile(
    r"(?:wh(?:at|ich|o|ose|om|en|ere|y)|how|is|are|was|were|am|do|does|did|has|have|had|any\w*|can|could"
    r"|should|will)s?\b",
    re.IGNORECASE,
)
# What is left of a contraction once it is split at the apostrophe.
_CLITICS = {"s", "t", "d", "m", "re", "ve", "ll", "u"}


def plain(text: str) -> str:
    """Without the courtesies around it."""
    return _ENDING.sub("", _COURTESY.sub("", " ".join(text.split())), count=1)


def ending_of(text: str) -> str:
    """What `plain` cuts from the end, less a closing full stop or question mark."""
    ending = _ENDING.search(" ".join(text.split()))
    return ending[0].rstrip(".?") if ending else ""


def left_out(text: str, arguments: list[str]) -> str:
    """A sentence about the words that were read as a courtesy, and may have been the end of an argument."""
    typed, ending = " ".join(text.split()).lower(), ending_of(text)
    cut = any(f"{argument}{ending}".lower() in typed for argument in arguments)
    if not (cut and split(ending)):
        return ""
    return f" I left out “{ending.strip(', ')}”. To keep it, put the whole text in quotes."


def request_in(text: str) -> str:
    """What the message asks to have done. Empty if it is a question."""
    request = plain(text)
    asking = _ASKING.match(request) or (text.endswith("?") and not _COURTESY.match(text))
    return "" if asking else request


def content(text: str) -> list[str]:
    return [word for word in split(text) if word not in EMPTY_WORDS and word not in _CLITICS]


def stems(text: str) -> set[str]:
    return set(map(stem, content(text)))
