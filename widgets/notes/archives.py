"""From uploads to files by path, and back to a zip."""

import io
import zipfile
import zlib
from collections.abc import Iterable, Iterator
from datetime import datetime
from typing import NamedTuple

from django.utils import timezone

from uistate.conf import options
from uistate.decoding import decode
from uistate.errors import TooLarge
from widgets import Refused

LITTER = {"__macosx", ".ds_store", "thumbs.db", "desktop.ini", ".git"}
ENCRYPTED, UTF8_NAME = 0x1, 0x800
DIRECTORY_ENTRY = b"PK\x01\x02"
# Folders and litter are entries too.
ENTRIES_PER_FILE = 3
# Prose shrinks to about a third. Small archives may do as they like.
MAX_RATIO, ALWAYS_UNPACKED = 200, 10_000_000


class File(NamedTuple):
    path: str
    data: bytes
    modified: datetime | None = None


def check_total(size: int, what: str) -> None:
    if size > (limit := options().MAX_NOTE_IMPORT_BYTES):
        raise TooLarge(f"{what} {-(-size // 10**6):,} MB, and the limit is {limit / 10**6:g} MB.")


def _check_count(name: str, count: int) -> None:
    if count > (limit := options().MAX_NOTES_PER_WORKSPACE):
        raise TooLarge(f"“{name}” holds more than {limit:,} files.")


def _path(entry: zipfile.ZipInfo) -> str:
    """Empty for folders and for what operating systems leave behind."""
    # macOS writes UTF-8 names without saying so.
    name = entry.filename if entry.flag_bits & UTF8_NAME else decode(entry.filename.encode("cp437"), "cp437")
    parts = [part for part in name.replace("\\", "/").split("/") if part not in ("", ".")]
    if ".." in parts:
        raise Refused(f"The path “{name[:200]}” leads out of the archive.")
    litter = any(part.lower() in LITTER or part.startswith("._") for part in parts)
    return "" if litter or name.endswith(("/", "\\")) else "/".join(parts)


def _members(name: str, archive: zipfile.ZipFile, packed: int) -> Iterator[File]:
    entries = [(path, entry) for entry in archive.infolist() if (path := _path(entry))]
    _check_count(name, len(entries))
    size = sum(entry.file_size for _, entry in entries)
    check_total(size, f"“{name}” is too large. It unpacks to")
    if size > max(ALWAYS_UNPACKED, MAX_RATIO * packed):
        raise TooLarge(f"“{name}” unpacks to over {MAX_RATIO} times its size, as notes never do.")
    for path, entry in entries:
        if entry.flag_bits & ENCRYPTED:
            raise Refused(f"“{name}” is protected by a password. Zip the notes without one.")
        # Only these two can be unpacked a bounded amount at a time.
        if entry.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
            raise Refused(f"“{name}” uses an unusual compression. Zip the notes with the standard one.")
        with archive.open(entry) as member:
            yield File(path, member.read(entry.file_size + 1))


def unpack(name: str, data: bytes) -> list[File]:
    # Counted before the directory is parsed, which takes seconds for a million entries.
    _check_count(name, data.count(DIRECTORY_ENTRY) // ENTRIES_PER_FILE)
    try:
        with zipfile.ZipFile(io.BytesIO(data)) as archive:
            return list(_members(name, archive, len(data)))
    except (zipfile.BadZipFile, zlib.error, EOFError, ValueError, OverflowError, NotImplementedError):
        raise Refused(f"“{name}” is damaged, or is not a zip archive.") from None


def entries(files: Iterable[File]) -> Iterator[tuple[zipfile.ZipInfo, bytes]]:
    for path, data, modified in files:
        entry = zipfile.ZipInfo(path, (modified or timezone.now()).timetuple()[:6])
        entry.external_attr = 0o100644 << 16
        yield entry, data
