"""Import and export. A file that was imported and not edited is exported with the same path and bytes."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from hashlib import sha256
from posixpath import splitext
from typing import Any

from django.core.files.uploadedfile import UploadedFile
from django.db import transaction
from django.template.defaultfilters import pluralize

from uistate.decoding import decode
from uistate.paging import in_batches
from widgets import Refused

from . import archives, names, writes
from .archives import File
from .models import Attachment, Note, Workspace

NOTE_SUFFIXES = {".md", ".markdown", ".mdown", ".txt"}


@dataclass
class Imported:
    notes: int = 0
    other_files: int = 0
    unchanged: int = 0
    renamed: int = 0

    @property
    def message(self) -> str:
        others = self.other_files
        parts = {
            f"Imported {self.notes:,} note{pluralize(self.notes)}.": self.notes or not self.unchanged,
            f"{self.renamed:,} had a name that was taken, and got a number.": self.renamed,
            f"Skipped {self.unchanged:,} file{pluralize(self.unchanged)} already here.": self.unchanged,
            f"Kept {others:,} other file{pluralize(others)} for export.": others,
        }
        return " ".join(text for text, applies in parts.items() if applies)


def _is_note(path: str) -> bool:
    *folders, name = path.split("/")
    # Hidden folders hold an editor's settings, templates and trash.
    return splitext(name)[1].lower() in NOTE_SUFFIXES and not any(part[0] == "." for part in folders)


def _read(uploads: Sequence[UploadedFile]) -> list[File]:
    archives.check_total(sum(upload.size or 0 for upload in uploads), "The upload is too large. It is")
    files: list[File] = []
    for upload in uploads:
        name = upload.name or ""
        if name.lower().endswith(".zip"):
            files += archives.unpack(name, upload.read())
            archives.check_total(sum(len(file.data) for file in files), "The archives together unpack to")
        elif _is_note(name):
            files.append(File(name, upload.read()))
        else:
            raise Refused(f"“{name}” is not a Markdown file or a zip archive.")
    if not any(_is_note(file.path) for file in files):
        raise Refused("There are no Markdown files in that archive.")
    return files


def _note(path: str, data: bytes) -> Note:
    writes.check_size(len(data), f"“{path}”")
    stem, suffix = splitext(path)
    *folders, title = stem.split("/")
    if len(title) > names.MAX_TITLE:
        raise Refused(f"The name of “{title[:40]}…” is over {names.MAX_TITLE} characters.")
    if "\0" in (body := decode(data)):
        raise Refused(f"“{path}” is not text: it contains NUL characters.")
    original = data if "\r" in body or body.encode() != data else None
    return Note(folder=names.folder(folders), title=title, suffix=suffix, body=body, original=original)


def _identity(path: str) -> str:
    """Two notes of a folder cannot share a title, whatever their suffixes."""
    return names.fold(splitext(path)[0] + ".md" if _is_note(path) else path)


def _place(file: File, present: dict[str, bytes]) -> str | None:
    """A free path for the file, or None if it is here already."""
    stem, suffix = splitext(file.path)
    folder, slash, title = stem.rpartition("/")
    digest = sha256(file.data).digest()

    def path(name: str) -> str:
        return f"{folder}{slash}{name}{suffix}"

    free = path(names.unused(title, lambda name: present.get(_identity(path(name)), digest) != digest))
    if _identity(free) in present:
        return None
    present[_identity(free)] = digest
    return free


@transaction.atomic
def import_files(user: Any, workspace_id: int, uploads: Sequence[UploadedFile]) -> Imported:
    """All or nothing. Nothing that is already in the workspace is replaced."""
    files = _read(uploads)
    workspace = writes.lock_workspace(user, workspace_id)
    present = {_identity(file.path): sha256(file.data).digest() for file in files_of(workspace)}
    result, notes, others = Imported(), [], []
    for file in files:
        if not (path := _place(file, present)):
            result.unchanged += 1
            continue
        result.renamed += path != file.path
        if _is_note(path):
            notes.append(_note(path, file.data))
        else:
            others.append(Attachment(workspace=workspace, path=path, data=file.data))
    writes.add_notes(workspace, notes, bulk=True)
    Attachment.objects.bulk_create(others, batch_size=20)
    result.notes, result.other_files = len(notes), len(others)
    return result


def file_of(note: Note) -> File:
    return File(note.path + note.suffix, bytes(note.original or note.body.encode()), note.edited_at)


def files_of(workspace: Workspace) -> Iterator[File]:
    yield from map(file_of, in_batches(workspace.notes.filter(deleted_at=None).order_by("id"), 200))
    for attachment in in_batches(workspace.attachments.order_by("id"), 20):
        yield File(attachment.path, bytes(attachment.data))


def files_of_all(workspaces: Iterable[Workspace]) -> Iterator[File]:
    """Each workspace in a folder of its name."""
    used: set[str] = set()
    for workspace in workspaces:
        folder = names.unused(names.RESERVED.sub("-", workspace.name), lambda name: names.fold(name) in used)
        used.add(names.fold(folder))
        yield from (file._replace(path=f"{folder}/{file.path}") for file in files_of(workspace))
