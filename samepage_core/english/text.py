"""Text as the words that searches, look-ups and answers compare."""

import re
import threading
import unicodedata

import Stemmer

# Chinese and Japanese have no spaces, so each character is a word. `C++` and `C#` differ from `C`.
_UNSPACED = "\u3040-\u30ff\u3400-\u9fff"
WORD = re.compile(rf"[{_UNSPACED}]|[^\W_{_UNSPACED}]+(?:(?:\+\+|#)(?!\w))?")
_TOKEN = re.compile(r"[^\W_]+(?:[.:]\d+)*")
_ACCENT = re.compile("[\u0300-\u036f]")


def wordset(text: str) -> frozenset[str]:
    return frozenset(text.split())


# These say nothing by themselves.
FUNCTION_WORDS = wordset("""
    a about again all already also am an and any anyone anything are as at be been being both but by can
    could did do does each either else even ever every for from had has have he hello her here hey hi him
    his how i if in into is it its like many may me might much must my never no not of on one or our per
    please she should so some someone something still such tell than thanks that the their them then there
    these they this those to too us very was we were what when where whether which who whose why will with
    without would yet you your
""")
# A keyword search also does without prepositions, and the courtesies of a request.
STOP_WORDS = FUNCTION_WORDS | wordset("""
    able above across after against almost along although always among another around assist because before
    below best between cannot d done down during enough etc few find further get give good help however
    information itself just know least less ll look looking m made more most myself need neither new next
    nor now off often once only onto other others out over own perhaps possible provide rather re s same see
    several since specific specifically t take therefore though through thus together toward towards under
    until up upon use using ve via want well while within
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


def split(text: str) -> list[str]:
    """The words of a question, in lower case and without accents. `3.5` and `9:30` stay whole."""
    if not text.isascii():
        text = "".join(c for c in unicodedata.normalize("NFKD", text) if not unicodedata.combining(c))
    return _TOKEN.findall(text.lower().replace("%", " percent"))


def stem(word: str) -> str:
    return _local.stemmer.stemWord(word)


def stems(words: list[str]) -> list[str]:
    return _local.stemmer.stemWords(words)


def terms(text: str) -> list[str]:
    return stems(content_words(text))


def listing(items: list[str], conjunction: str = "and") -> str:
    return f"{', '.join(items[:-1])} {conjunction} {items[-1]}" if len(items) > 1 else "".join(items)


def counted(count: int, noun: str) -> str:
    return f"1 {noun}" if count == 1 else f"{count:,} {noun}s"
