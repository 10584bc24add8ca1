"""Uploaded bytes as text, and what to tell the user when they were not Unicode."""

import codecs
import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from itertools import islice

from bs4 import UnicodeDammit

from ..english.text import counted
from ..errors import Refused
from ..schemas import Camel

# Those that are offered, by Python's name. Any other that Python knows may be named.
ENCODINGS = {
    "utf-8": "Unicode (UTF-8) with damaged letters replaced",
    "cp1252": "Western (Windows-1252)",
    "cp850": "Western (DOS 850)",
    "cp437": "Western (DOS 437)",
    "iso8859-1": "Western (ISO 8859-1)",
    "mac-roman": "Western (Mac)",
    "cp1250": "Central European (Windows-1250)",
    "cp852": "Central European (DOS 852)",
    "iso8859-2": "Central European (ISO 8859-2)",
    "cp1251": "Cyrillic (Windows-1251)",
    "cp866": "Cyrillic (DOS 866)",
    "koi8-u": "Cyrillic (KOI8)",
    "cp932": "Japanese (Shift JIS)",
    "euc_jp": "Japanese (EUC)",
    "gb18030": "Simplified Chinese (GBK)",
    "cp950": "Traditional Chinese (Big5)",
    "cp949": "Korean (Windows-949)",
    "cp1253": "Greek (Windows-1253)",
    "cp737": "Greek (DOS 737)",
    "cp1254": "Turkish (Windows-1254)",
    "cp857": "Turkish (DOS 857)",
    "cp1257": "Baltic (Windows-1257)",
    "cp775": "Baltic (DOS 775)",
    "cp1255": "Hebrew (Windows-1255)",
    "cp862": "Hebrew (DOS 862)",
    "cp1256": "Arabic (Windows-1256)",
    "cp720": "Arabic (DOS 720)",
    "cp874": "Thai (Windows-874)",
    "cp1258": "Vietnamese (Windows-1258)",
}
# Python's codecs that are escape schemes, and no file's character set.
ESCAPES = {"idna", "punycode", "unicode-escape", "raw-unicode-escape", "utf-7"}
# A word with a byte outside ASCII. The later bytes of a letter may be inside it.
TELLING_WORD = re.compile(rb"[A-Za-z]{0,20}+[\x80-\xff][0-9\x40-\xff]{0,40}")
BYTE_ORDER_MARKS = (codecs.BOM_UTF8, codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE, codecs.BOM_UTF32_BE)
WORDS_PER_FILE = 50
SAMPLE_WORDS = 6
SAMPLE_CHARS = 60
REPLACEMENT = "\ufffd"


@dataclass(frozen=True)
class Decoded:
    data: bytes
    text: str
    # The encoding that was used. Empty if the bytes were sound Unicode.
    legacy: str
    chosen: bool

    @property
    def damaged(self) -> int:
        """How many letters were replaced."""
        return self.text.count(REPLACEMENT) if self.legacy else 0


class Choice(Camel):
    encoding: str
    label: str
    sample: str


class Reading(Choice):
    """How bytes that are not Unicode were read, and how else they could be. `field` takes the choice."""

    field: str
    subject: str
    message: str
    choices: list[Choice]


def codec(name: str) -> str:
    """Python's own name for an encoding."""
    with suppress(LookupError, ValueError):
        if (known := codecs.lookup(name).name) not in ESCAPES and "a".encode(known):
            return known
    raise Refused(f"“{name[:40]}” is not an encoding. Name one such as cp1251, cp850 or cp932.")


def label(encoding: str) -> str:
    return ENCODINGS.get(encoding, encoding)


def on_error(encoding: str) -> str:
    """Unicode is read past a bad byte. In any other encoding, one shows that it is the wrong encoding."""
    return "replace" if encoding.startswith("utf") else "strict"


def decode(data: bytes, chosen: str = "", *, usual: str = "cp1252", what: str = "The file") -> Decoded:
    """Sound Unicode is read as such. The rest is read as `chosen`, by its byte order mark, or as `usual`."""
    wanted = codec(chosen or usual)
    if not data:  # for which the library logs a false warning
        return Decoded(data, "", "", bool(chosen))
    # Latin-1 fits any bytes, so the library never goes on to guess.
    read = UnicodeDammit(data, user_encodings=["utf-8", wanted, "iso8859-1"])
    text, used = read.unicode_markup or "", codec(read.original_encoding or "utf-8")
    marked = read.detector.sniffed_encoding
    if used == codec(marked or "utf-8"):
        return Decoded(data, text, "", bool(chosen))
    wanted = codec(chosen or marked or usual)
    if on_error(wanted) == "replace":
        return Decoded(read.markup, read.markup.decode(wanted, "replace"), wanted, bool(chosen))
    if chosen and used != wanted:
        raise Refused(f"{what} cannot be read as {label(wanted)}. Choose another encoding.")
    return Decoded(read.markup, text, used, bool(chosen))


def is_mostly_unicode(data: bytes) -> bool:
    """Whether it has a byte order mark, or most of its letters outside ASCII are sound UTF-8."""
    text = data.decode(errors="replace")
    outside_ascii = len(text) - len(text.encode("ascii", "ignore"))
    return data.startswith(BYTE_ORDER_MARKS) or outside_ascii > 2 * text.count(REPLACEMENT)


def _choice(encoding: str, text: str) -> Choice:
    sample = "".join(letter if letter.isprintable() else REPLACEMENT for letter in text[:SAMPLE_CHARS])
    return Choice(encoding=encoding, label=label(encoding), sample=sample)


def _spell(words: Sequence[bytes], encoding: str, errors: str) -> str:
    # Incremental, because a long word may have been cut inside a letter.
    decoder = codecs.getincrementaldecoder(encoding)
    return " ".join(decoder(errors).decode(word).rstrip("]}|") for word in words)


def _telling_words(files: Sequence[Decoded]) -> list[bytes]:
    found: dict[bytes, None] = {}
    for file in files:
        found |= dict.fromkeys(word[0] for word in islice(TELLING_WORD.finditer(file.data), WORDS_PER_FILE))
        if len(found) >= WORDS_PER_FILE:
            break
    # A lone dash or quotation mark is the same in most encodings, so it tells the least.
    return sorted(found, key=lambda word: len(word) < 3)[:SAMPLE_WORDS]


def _first_damage(text: str) -> str:
    start = max(0, text.index(REPLACEMENT) - SAMPLE_CHARS // 2)
    return " ".join(text[start : start + SAMPLE_CHARS].split())


def reading(files: Sequence[Decoded], subject: str = "Text", field: str = "encoding") -> Reading | None:
    """None if all of the files were sound Unicode."""
    legacy = [file for file in files if file.legacy]
    if not legacy:
        return None
    # The ones to check come first: those that are not Unicode at all, and whose encoding was only assumed.
    legacy.sort(key=lambda file: (bool(file.damaged), file.chosen))
    first = legacy[0]
    words = _telling_words([file for file in legacy if file.legacy == first.legacy])
    if first.damaged:
        used = _choice(first.legacy, _first_damage(first.text))
        message = f"{subject} read as {first.legacy.upper()}: “{used.sample}”."
    else:
        used = _choice(first.legacy, _spell(words, first.legacy, "replace"))
        message = f"{subject} not in Unicode, read as {used.label}: “{used.sample}”."
    if damaged := sum(file.damaged for file in legacy):
        message += f" Replaced {counted(damaged, 'damaged letter')} with “{REPLACEMENT}”."
    if not first.chosen:
        message += " If that looks wrong, import again with another encoding."
    choices = [used]
    for encoding in ENCODINGS:
        if encoding != used.encoding:
            with suppress(UnicodeError):
                choices.append(_choice(encoding, _spell(words, encoding, on_error(encoding))))
    return Reading(**used.model_dump(), field=field, subject=subject, message=message, choices=choices)


@contextmanager
def explaining(how: Reading | None) -> Iterator[None]:
    """Add the encoding to a refusal, of which it may be the cause."""
    try:
        yield
    except Refused as refusal:
        if how:
            refusal.args = (f"{refusal} {how.message}",)
        raise
