"""Uploaded bytes as text, and what to tell the user when they were not Unicode."""

import codecs
import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from itertools import islice

from bs4 import UnicodeDammit

from ..errors import Refused
from ..schemas import Camel

# Those that are offered, by Python's name. Any other that Python knows may be named.
ENCODINGS = {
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
WORDS_PER_FILE, SAMPLE_WORDS, SAMPLE_CHARS = 50, 6, 60


@dataclass(frozen=True)
class Decoded:
    data: bytes
    text: str
    # Empty if the bytes were Unicode.
    legacy: str
    chosen: bool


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


def decode(data: bytes, chosen: str = "", *, usual: str = "cp1252", what: str = "The file") -> Decoded:
    """Unicode is read as such, and anything else in the `chosen` encoding, or else the `usual` one."""
    wanted = codec(chosen or usual)
    if not data:  # for which the library logs a false warning
        return Decoded(data, "", "", bool(chosen))
    # Latin-1 fits any bytes, so the library never goes on to guess.
    read = UnicodeDammit(data, user_encodings=["utf-8", wanted, "iso8859-1"])
    text, used = read.unicode_markup or "", read.original_encoding or "utf-8"
    if used in ("utf-8", read.detector.sniffed_encoding):
        return Decoded(data, text, "", bool(chosen))
    if chosen and codec(used) != wanted:
        raise Refused(f"{what} cannot be read as {label(wanted)}. Choose another encoding.")
    return Decoded(data, text, codec(used), bool(chosen))


def _choice(words: Sequence[bytes], encoding: str, errors: str = "strict") -> Choice:
    # Incremental, because a long word may have been cut inside a letter.
    decoder = codecs.getincrementaldecoder(encoding)
    text = " ".join(decoder(errors).decode(word).rstrip("]}|") for word in words)
    sample = "".join(letter if letter.isprintable() else "\ufffd" for letter in text[:SAMPLE_CHARS])
    return Choice(encoding=encoding, label=label(encoding), sample=sample)


def reading(files: Sequence[Decoded], subject: str = "Text", field: str = "encoding") -> Reading | None:
    """None if all of the files were Unicode."""
    legacy = [file for file in files if file.legacy]
    if not legacy:
        return None
    found: dict[bytes, None] = {}
    for file in legacy:
        found |= dict.fromkeys(word[0] for word in islice(TELLING_WORD.finditer(file.data), WORDS_PER_FILE))
        if len(found) >= WORDS_PER_FILE:
            break
    # A lone dash or quotation mark is the same in most encodings, so it tells the least.
    words = sorted(found, key=lambda word: len(word) < 3)[:SAMPLE_WORDS]
    used = _choice(words, legacy[0].legacy, "replace")
    choices = [used]
    for encoding in ENCODINGS:
        if encoding != used.encoding:
            with suppress(UnicodeError):
                choices.append(_choice(words, encoding))
    message = f"{subject} not in Unicode, read as {used.label}: “{used.sample}”."
    if not legacy[0].chosen:
        message += " If that looks wrong, import again with another encoding."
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


def misreadings(text: str, encoding: str) -> set[str]:
    """What the same bytes gave if they were imported earlier in another encoding."""
    others = set()
    if not text.isascii():
        for other in ENCODINGS:
            with suppress(UnicodeError):
                others.add(text.encode(encoding).decode(other))
    return others - {text}
