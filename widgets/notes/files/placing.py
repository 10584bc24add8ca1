"""Where an imported file goes among those that a workspace has. Paths are compared exactly."""

from hashlib import sha256
from posixpath import splitext
from typing import NamedTuple

from widgets.toolkit import names

from ..models import Attachment, Note
from ..text.titles import MAX_TITLE
from .archives import File


class Stored(NamedTuple):
    model: type[Note | Attachment]
    pk: int
    path: str
    # The one that was chosen for its text, if any.
    encoding: str = ""


def _digest(data: bytes) -> bytes:
    return sha256(data).digest()


class Shelf:
    def __init__(self) -> None:
        # A note whose links a rename has changed is known by its imported bytes and by its exported ones.
        self.digests: dict[str, set[bytes]] = {}
        self.by_path: dict[str, Stored] = {}
        self.by_legacy_name: dict[tuple[bytes, bytes], Stored] = {}

    def add(self, row: Note | Attachment, exported: File) -> None:
        stored, imported = Stored(type(row), row.pk, exported.path), exported.data
        if isinstance(row, Note) and row.original:
            stored, imported = stored._replace(encoding=row.encoding), bytes(row.original)
        self.digests[stored.path] = {_digest(data) for data in (imported, exported.data)}
        self.by_path[stored.path] = stored
        if row.legacy_name:
            self.by_legacy_name[bytes(row.legacy_name), _digest(imported)] = stored

    def find(self, file: File) -> Stored | None:
        return self.under_another_reading(file) or self.by_path.get(self.path_for(file))

    def under_another_reading(self, file: File) -> Stored | None:
        """The same bytes under the same bytes of a name, in whichever encoding that was read."""
        if not file.legacy_name:
            return None
        return self.by_legacy_name.get((file.legacy_name, _digest(file.data)))

    def take_down(self, file: File) -> Stored | None:
        """What `under_another_reading` finds, with its path set free so that it can be placed anew."""
        stored = self.under_another_reading(file)
        if stored and file.legacy_name:
            del self.by_legacy_name[file.legacy_name, _digest(file.data)]
            self.digests.pop(stored.path, None)
            self.by_path.pop(stored.path, None)
        return stored

    def path_for(self, file: File) -> str:
        """The file's own path, unless other bytes have it: then the first numbered one that they do not."""
        stem, suffix = splitext(file.path)
        folder, slash, title = stem.rpartition("/")
        digest = _digest(file.data)

        def path(name: str) -> str:
            return f"{folder}{slash}{name}{suffix}"

        def is_taken(name: str) -> bool:
            return path(name) in self.digests and digest not in self.digests[path(name)]

        return path(names.unused(title, is_taken, MAX_TITLE))

    def claim(self, path: str, file: File) -> bool:
        """False if the file is there already."""
        free = path not in self.digests
        self.digests.setdefault(path, {_digest(file.data)})
        return free
