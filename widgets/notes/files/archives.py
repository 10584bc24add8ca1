"""From uploads to files by path, and back to a zip."""

import io
import math
import zipfile
import zlib
from collections.abc import Iterable, Iterator
from datetime import datetime
from typing import NamedTuple

from django.utils import timezone

from widgets import Refused, TooLarge
from widgets.toolkit import decoding

from ..options import options
from ..text import titles
from . import zipnames

ENCRYPTED = 0x1
DOS_FOLDER = 0x10
ORDINARY_FILE = 0o100644 << 16
DIRECTORY_ENTRY = b"PK\x01\x02"
# Folders and litter are entries too.
ENTRIES_PER_FILE = 3
# Prose shrinks to about a third. Small archives may do as they like.
MAX_RATIO = 200
ALWAYS_UNPACKED = 10_000_000


class File(NamedTuple):
    path: str
    data: bytes
    modified: datetime | None = None
    legacy_name: bytes | None = None


class Unpacked(NamedTuple):
    files: list[File]
    names: decoding.Decoded
    litter: int


def check_total(size: int, what: str) -> None:
    if size > (limit := options().MAX_NOTE_IMPORT_BYTES):
        raise TooLarge(f"{what} {math.ceil(size / 10**6):,} MB, and the limit is {limit / 10**6:g} MB.")


def _check_count(name: str, count: int) -> None:
    if count > (limit := options().MAX_NOTES_PER_WORKSPACE):
        raise TooLarge(f"“{name}” holds more than {limit:,} files.")


def _path(name: str) -> str:
    parts = [part for part in name.split("/") if part not in ("", ".")]
    if ".." in parts:
        raise Refused(f"The path “{name[:200]}” leads out of the archive.")
    return "/".join(parts)


def _is_folder(entry: zipfile.ZipInfo) -> bool:
    marked = entry.external_attr & DOS_FOLDER and not entry.file_size
    return bool(marked) or entry.filename.endswith("/") or not _path(entry.filename)


def _is_litter(path: str) -> bool:
    return any(map(titles.is_litter, path.split("/")))


def _check(name: str, entries: list[zipfile.ZipInfo], packed: int) -> None:
    _check_count(name, len(entries))
    size = sum(entry.file_size for entry in entries)
    check_total(size, f"“{name}” is too large. It unpacks to")
    if size > max(ALWAYS_UNPACKED, MAX_RATIO * packed):
        raise TooLarge(f"“{name}” unpacks to over {MAX_RATIO} times its size, as notes never do.")
    if any(entry.flag_bits & ENCRYPTED for entry in entries):
        raise Refused(f"“{name}” is protected by a password. Zip the notes without one.")
    # Only these two can be unpacked a bounded amount at a time.
    if any(entry.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED) for entry in entries):
        raise Refused(f"“{name}” uses an unusual compression. Zip the notes with the standard one.")


def _file(archive: zipfile.ZipFile, entry: zipfile.ZipInfo, names: decoding.Decoded) -> File:
    legacy_name = zipnames.legacy_name(entry) if names.legacy else None
    with archive.open(entry) as member:
        return File(_path(entry.filename), member.read(entry.file_size + 1), legacy_name=legacy_name)


def unpack(name: str, data: bytes, encoding: str = "") -> Unpacked:
    # Counted before the directory is parsed, which takes seconds for a million entries.
    _check_count(name, data.count(DIRECTORY_ENTRY) // ENTRIES_PER_FILE)
    try:
        with zipfile.ZipFile(io.BytesIO(data)) as archive:
            names = zipnames.decode(archive.infolist(), encoding)
            listed = [entry for entry in archive.infolist() if not _is_folder(entry)]
            kept = [entry for entry in listed if not _is_litter(entry.filename)]
            _check(name, kept, len(data))
            return Unpacked([_file(archive, entry, names) for entry in kept], names, len(listed) - len(kept))
    except (zipfile.BadZipFile, zlib.error, EOFError, ValueError, OverflowError, NotImplementedError):
        raise Refused(f"“{name}” is damaged, or is not a zip archive.") from None


def entries(files: Iterable[File]) -> Iterator[tuple[zipfile.ZipInfo, bytes]]:
    for file in files:
        entry = zipfile.ZipInfo(file.path, (file.modified or timezone.now()).timetuple()[:6])
        entry.external_attr = ORDINARY_FILE
        yield entry, file.data
