"""Where an imported file goes among those that a workspace has. Paths are compared exactly."""

from collections import defaultdict
from posixpath import basename, splitext

from django.db.models import Q

from widgets.toolkit import names

from ..models import Attachment, Note, Workspace
from ..text.titles import MAX_TITLE
from .archives import File

Row = Note | Attachment


class Shelf:
    """A workspace's notes and other files. Only those that `files` may be compared with are read whole."""

    def __init__(self, workspace: Workspace, files: list[File]) -> None:
        self.workspace = workspace
        notes, others = Note.objects.filter(workspace=workspace), workspace.attachments.all()
        misread = Q(legacy_name__in=[file.legacy_name for file in files if file.legacy_name])
        titles = [splitext(basename(file.path))[0] for file in files]
        rows: list[Row] = [*notes.defer("body", "original"), *others.defer("data")]
        whole: list[Row] = [
            *notes.filter(misread | Q(title__in=titles)),
            *others.filter(misread | Q(path__in=[file.path for file in files])),
        ]
        self.by_path = {row.file_path: row for row in rows + whole}
        self.by_legacy_name = defaultdict(list)
        for row in whole:
            if row.legacy_name:
                self.by_legacy_name[bytes(row.legacy_name)].append(row)

    def under_another_reading(self, file: File) -> Row | None:
        """The same bytes under the same bytes of a name, in whichever encoding that was read."""
        namesakes = self.by_legacy_name[file.legacy_name or b""]
        return next((row for row in namesakes if row.holds(file.data)), None)

    def find(self, file: File) -> Row | None:
        return self.under_another_reading(file) or self.by_path.get(self.path_for(file))

    def path_for(self, file: File) -> str:
        """The file's own path, unless other bytes have it: then the first numbered one that they do not."""
        stem, suffix = splitext(file.path)
        folder, slash, title = stem.rpartition("/")

        def path(name: str) -> str:
            return f"{folder}{slash}{name}{suffix}"

        def is_taken(name: str) -> bool:
            return path(name) in self.by_path and not self.by_path[path(name)].holds(file.data)

        return path(names.unused(title, is_taken, MAX_TITLE))
