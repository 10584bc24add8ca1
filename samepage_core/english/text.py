"""Text as the words that keyword search and name look-up compare."""

import re
import threading
import unicodedata

import Stemmer

# Chinese and Japanese have no spaces, so each character is a word. `C++` and `C#` differ from `C`.
_UNSPACED = "\u3040-\u30ff\u3400-\u9fff"
WORD = re.compile(rf"[{_UNSPACED}]|[^\W_{_UNSPACED}]+(?:(?:\+\+|#)(?!\w))?")
_ACCENT = re.compile("[\u0300-\u036f]")


def wordset(text: str) -> frozenset[str]:
    return frozenset(text.split())


# Function words, and the courtesies of a request.
STOP_WORDS = wordset("""
    a able about above across after again against all almost along already also although always am among an
    and another any anyone anything are around as assist at be because been before being below best between
    both but by can cannot could d did do does done down during each either else enough etc even ever every
    few find for from further get give good had has have he hello help her here hey hi him his how however i
    if in information into is it its itself just know least less like ll look looking m made many may me
    might more most much must my myself need neither never new next no nor not now of off often on once one
    only onto or other others our out over own per perhaps please possible provide rather re s same see
    several she should since so some someone something specific specifically still such t take tell than
    thanks that the their them then there therefore these they this those though through thus to together
    too toward towards under until up upon us use using ve very via want was we well were what when where
    whether which while who whose why will with within without would yet you your
""")


class _PerThread(threading.local):
    def __init__(self) -> None:
        self.stemmer = Stemmer.Stemmer("english")


_local = _PerThread()


def fold(text: str) -> str:
    if text.isascii():
        return text.lower()
    return unicodedata.normalize("NFC", _ACCENT.sub("", unicodedata.normalize("NFKD", text))).casefold()


def key(text: str) -> str:
    """`Self-Hosted`, `self hosted` and `selfhosted` have one key."""
    return "".join(WORD.findall(fold(text)))


def content_words(text: str) -> list[str]:
    return [word for word in WORD.findall(fold(text)) if word not in STOP_WORDS]


def stems(words: list[str]) -> list[str]:
    return _local.stemmer.stemWords(words)


def terms(text: str) -> list[str]:
    return stems(content_words(text))


def listing(items: list[str], conjunction: str = "and") -> str:
    return f"{', '.join(items[:-1])} {conjunction} {items[-1]}" if len(items) > 1 else "".join(items)
