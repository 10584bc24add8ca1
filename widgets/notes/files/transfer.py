"""Import and export. A file that was imported and not edited is exported with the same path and bytes."""

from collections.abc import Iterable, Iterator, Sequence

from django.core.files.uploadedfile import UploadedFile
from django.db import transaction

from widgets import Refused
from widgets.toolkit import Camel, User, counted, decoding, in_batches, names, rereading

from .. import writes
from ..models import Attachment, Note, Workspace
from ..text import syntax, titles
from . import archives, correcting
from .archives import File
from .placing import Shelf


class ImportOut(Camel):
    notes: int = 0
    other_files: int = 0
    unchanged: int = 0
    renamed: int = 0
    corrected: int = 0
    left_out: int = 0
    readings: list[decoding.Reading] = []
    message: str = ""

    def in_words(self) -> str:
        parts = []
        if self.notes or not (self.unchanged or self.corrected):
            parts.append(f"Imported {counted(self.notes, 'note')}.")
        if self.corrected:
            parts.append(f"Corrected the letters of {counted(self.corrected, 'file')}.")
        if self.renamed:
            parts.append(f"{self.renamed:,} had a name that was taken, and got a number.")
        if self.unchanged:
            parts.append(f"Skipped {counted(self.unchanged, 'file')} already here.")
        if self.other_files:
            parts.append(f"Kept {counted(self.other_files, 'other file')} for export.")
        if self.left_out:
            parts.append(f"Left out {counted(self.left_out, 'system or Git file')}.")
        return " ".join(parts + [reading.message for reading in self.readings])


def _unpack(name: str, data: bytes, encoding: str, workspace: Workspace) -> archives.Unpacked:
    """Without an encoding, names that were imported before keep the one that they were read in."""
    unpacked = archives.unpack(name, data, encoding)
    if not unpacked.names.legacy:
        return unpacked
    shelf = Shelf(workspace, unpacked.files)
    paths = [(file.path,) for file in unpacked.files]
    stored = [(row.file_path,) for row in map(shelf.under_another_reading, unpacked.files) if row]
    earlier = rereading.chosen_before(unpacked.names, paths, stored)
    return archives.unpack(name, data, earlier) if earlier else unpacked


def _read(
    uploads: Sequence[UploadedFile], encoding: str, workspace: Workspace, result: ImportOut
) -> list[File]:
    archives.check_total(sum(upload.size or 0 for upload in uploads), "The upload is too large. It is")
    files: list[File] = []
    archived_names = []
    for upload in uploads:
        name = upload.name or ""
        if name.lower().endswith(".zip"):
            unpacked = _unpack(name, upload.read(), encoding, workspace)
            files += unpacked.files
            archived_names.append(unpacked.names)
            result.left_out += unpacked.litter
            archives.check_total(sum(len(file.data) for file in files), "The archives together unpack to")
        elif syntax.is_note(name):
            files.append(File(name, upload.read()))
        else:
            raise Refused(f"“{name}” is not a Markdown file or a zip archive.")
    if not any(syntax.is_note(file.path) for file in files):
        raise Refused("There are no Markdown files in that archive.")
    if reading := decoding.reading(archived_names, "File names", "namesEncoding"):
        result.readings.append(reading)
    return files


def _text(file: File, chosen: str, shelf: Shelf, alone: bool) -> decoding.Decoded:
    writes.check_size(len(file.data), f"“{file.path}”")
    usual = "cp1252"
    # One choice cannot be meant for every file of several, and the sample does not show them all.
    if not alone and decoding.is_mostly_unicode(file.data):
        chosen, usual = "", "utf-8"
    if not chosen and isinstance(stored := shelf.find(file), Note):
        chosen = stored.encoding
    decoded = decoding.decode(file.data, chosen, usual=usual, what=f"“{file.path}”")
    if "\0" in decoded.text:
        raise Refused(f"“{file.path}” is not text: it contains NUL characters.")
    return decoded


def _note(path: str, file: File, text: decoding.Decoded) -> Note:
    note = Note(body=syntax.with_lf(text.text), encoding=text.legacy, legacy_name=file.legacy_name)
    note.folder, note.title, note.suffix = titles.of_file(path)
    if note.data != file.data:
        note.original = file.data
    return note


def _add(shelf: Shelf, files: list[File], texts: dict[File, decoding.Decoded], result: ImportOut) -> None:
    workspace, notes, others = shelf.workspace, [], []
    # Those that need a number come last, so as not to take another file's name.
    for file in sorted(files, key=lambda file: file.path in shelf.by_path):
        if shelf.find(file):
            continue
        if (path := shelf.path_for(file)) != file.path:
            result.renamed += 1
        if file in texts:
            shelf.by_path[path] = note = _note(path, file, texts[file])
            notes.append(note)
        else:
            other = Attachment(workspace=workspace, path=path, data=file.data, legacy_name=file.legacy_name)
            shelf.by_path[path] = other
            others.append(other)
    writes.add_notes(workspace, notes)
    Attachment.objects.bulk_create(others, batch_size=20)
    result.notes, result.other_files = len(notes), len(others)


@transaction.atomic
def import_files(
    user: User,
    workspace_id: int,
    uploads: Sequence[UploadedFile],
    encoding: str = "",
    names_encoding: str = "",
) -> ImportOut:
    """All or nothing. No file is replaced, but a chosen encoding corrects those read in another."""
    result, workspace = ImportOut(), writes.lock_workspace(user, workspace_id)
    names_encoding = names_encoding or encoding
    files = _read(uploads, names_encoding, workspace, result)
    shelf = Shelf(workspace, files)
    notes = [file for file in files if syntax.is_note(file.path)]
    texts = {file: _text(file, encoding, shelf, alone=len(notes) == 1) for file in notes}
    if reading := decoding.reading(list(texts.values())):
        result.readings.append(reading)
    moved = correcting.names(user, shelf, files) if names_encoding else set()
    result.corrected = len(moved.union(correcting.texts(shelf, texts)))
    _add(shelf, files, texts, result)
    result.unchanged = len(files) - result.notes - result.other_files - result.corrected
    result.message = result.in_words()
    return result


def files_of(workspace: Workspace) -> Iterator[File]:
    for note in in_batches(Note.objects.filter(workspace=workspace).order_by("id"), 200):
        yield File(note.file_path, note.data, note.edited_at)
    for attachment in in_batches(workspace.attachments.order_by("id"), 20):
        yield File(attachment.path, bytes(attachment.data))


def files_of_all(workspaces: Iterable[Workspace]) -> Iterator[File]:
    """Each workspace in a folder of its name."""
    used: list[str] = []
    for workspace in workspaces:
        name = titles.RESERVED.sub("-", workspace.name)
        if titles.hides_notes(name):
            name = f"_{name}"
        folder = names.unused(name, names.among(used), titles.MAX_TITLE)
        used.append(folder)
        yield from (file._replace(path=f"{folder}/{file.path}") for file in files_of(workspace))
