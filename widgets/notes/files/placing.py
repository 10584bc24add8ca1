"""Where an imported file goes among those that a workspace has. Paths are compared exactly."""

from hashlib import sha256
from posixpath import splitext
from typing import NamedTuple

from ..models import Attachment, Note
from ..text import names
from .archives import File


class Stored(NamedTuple):
    model: type[Note | Attachment]
    pk: int
    path: str


class Shelf:
    def __init__(self) -> None:
        self.digests: dict[str, bytes] = {}
        self.by_path: dict[str, Stored] = {}
        self.by_legacy_name: dict[tuple[bytes, bytes], Stored] = {}

    def add(self, row: Note | Attachment, file: File) -> None:
        digest, stored = sha256(file.data).digest(), Stored(type(row), row.pk, file.path)
        self.digests[file.path], self.by_path[file.path] = digest, stored
        if row.legacy_name:
            self.by_legacy_name[bytes(row.legacy_name), digest] = stored

    def under_another_reading(self, file: File) -> Stored | None:
        """The same bytes under the same bytes of a name, in whichever encoding that was read."""
        if not file.legacy_name:
            return None
        return self.by_legacy_name.get((file.legacy_name, sha256(file.data).digest()))

    def take_down(self, file: File) -> Stored | None:
        """What `under_another_reading` finds, with its path set free so that it can be placed anew."""
        stored = self.under_another_reading(file)
        if stored and file.legacy_name:
            del self.by_legacy_name[file.legacy_name, sha256(file.data).digest()]
            self.digests.pop(stored.path, None)
            self.by_path.pop(stored.path, None)
        return stored

    def path_for(self, file: File) -> str:
        """The file's own path, unless other bytes have it: then the first numbered one that they do not."""
        stem, suffix = splitext(file.path)
        folder, slash, title = stem.rpartition("/")
        digest = sha256(file.data).digest()

        def path(name: str) -> str:
            return f"{folder}{slash}{name}{suffix}"

        return path(names.unused(title, lambda name: self.digests.get(path(name), digest) != digest))

    def claim(self, path: str, file: File) -> bool:
        """False if the file is there already."""
        free = path not in self.digests
        self.digests[path] = sha256(file.data).digest()
        return free
