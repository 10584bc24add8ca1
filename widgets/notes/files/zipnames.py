"""The names in a zip, which old tools write in a code page that they do not state."""

import re
import struct
import zipfile
import zlib
from collections.abc import Sequence

from widgets.toolkit import decoding

UTF8_NAME = 0x800
UNICODE_PATH = 0x7075
FIELD_HEADER = struct.Struct("<HH")
# In Japanese and Chinese code pages, the byte of a backslash is also the second half of many letters.
DOUBTFUL_BACKSLASH = re.compile(r"(?<=[^\0-\x7f])\\")
WIDE_BACKSLASH = "\uff3c"


def _raw(entry: zipfile.ZipInfo) -> bytes:
    """From `orig_filename`, since what `filename` holds depends on the version of Python."""
    return entry.orig_filename.encode("cp437")


def _stated(entry: zipfile.ZipInfo) -> str:
    """The name, if the archive gives it in Unicode."""
    if entry.flag_bits & UTF8_NAME:
        return entry.orig_filename
    # The field's version and the name's checksum. A tool may have renamed the file and left the field.
    current = struct.pack("<BL", 1, zlib.crc32(_raw(entry)))
    extra = entry.extra
    while len(extra) >= FIELD_HEADER.size:
        kind, length = FIELD_HEADER.unpack_from(extra)
        end = FIELD_HEADER.size + length
        field, extra = extra[FIELD_HEADER.size : end], extra[end:]
        if kind == UNICODE_PATH and field.startswith(current):
            return field.removeprefix(current).decode()
    return ""


def legacy_name(entry: zipfile.ZipInfo) -> bytes | None:
    """The bytes of a name whose letters depend on the encoding."""
    return None if _stated(entry) or _raw(entry).isascii() else _raw(entry)


def decode(entries: Sequence[zipfile.ZipInfo], encoding: str) -> decoding.Decoded:
    """Set each entry's `filename`, with "/" between its folders. Raises ValueError for one that cannot be."""
    stated = [_stated(entry) for entry in entries]
    if any("\0" in name for name in stated):
        raise ValueError("NUL in a name")
    # Read as one text: macOS writes UTF-8 without saying so, and one short name may be UTF-8 by chance.
    raws = [b"" if name else _raw(entry) for name, entry in zip(stated, entries, strict=True)]
    decoded = decoding.decode(
        b"\0".join([b"", *raws]), encoding, usual="cp437", what="The names in the archive"
    )
    text = decoded.text
    if decoded.legacy and not decoded.chosen:
        text = DOUBTFUL_BACKSLASH.sub(WIDE_BACKSLASH, text)
    for entry, known, unstated in zip(entries, stated, text.split("\0")[1:], strict=True):
        entry.filename = (known or unstated).replace("\\", "/")
    return decoded
