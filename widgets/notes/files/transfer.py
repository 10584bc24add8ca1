"""Import and export. A file that was imported and not edited is exported with the same path and bytes."""

from collections.abc import Iterable, Iterator, Sequence
from posixpath import splitext

from django.core.files.uploadedfile import UploadedFile
from django.db import transaction
from django.template.defaultfilters import pluralize

from widgets import Refused
from widgets.toolkit import Camel, User, decoding, in_batches, names, rereading

from .. import signals, writes
from ..links import index
from ..models import Attachment, Note, Workspace
from ..text import parsing, syntax, titles
from . import archives
from .archives import File
from .placing import Shelf, Stored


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
            parts.append(f"Imported {_counted(self.notes, 'note')}.")
        if self.corrected:
            parts.append(f"Corrected the letters of {_counted(self.corrected, 'file')}.")
        if self.renamed:
            parts.append(f"{self.renamed:,} had a name that was taken, and got a number.")
        if self.unchanged:
            parts.append(f"Skipped {_counted(self.unchanged, 'file')} already here.")
        if self.other_files:
            parts.append(f"Kept {_counted(self.other_files, 'other file')} for export.")
        if self.left_out:
            parts.append(f"Left out {_counted(self.left_out, 'system or Git file')}.")
        return " ".join(parts + [reading.message for reading in self.readings])


def _counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{pluralize(count)}"


def _is_note(path: str) -> bool:
    *folders, name = path.split("/")
    # Hidden folders hold an editor's settings, templates and trash.
    return splitext(name)[1].lower() in syntax.NOTE_SUFFIXES and not any(part[0] == "." for part in folders)


def _unpack(name: str, data: bytes, encoding: str, shelf: Shelf) -> archives.Unpacked:
    """Without an encoding, names that were imported before keep the one that they were read in."""
    unpacked = archives.unpack(name, data, encoding)
    paths = [(file.path,) for file in unpacked.files]
    stored = [(found.path,) for found in map(shelf.under_another_reading, unpacked.files) if found]
    earlier = rereading.chosen_before(unpacked.names, paths, stored)
    return archives.unpack(name, data, earlier) if earlier else unpacked


def _read(uploads: Sequence[UploadedFile], encoding: str, shelf: Shelf, result: ImportOut) -> list[File]:
    archives.check_total(sum(upload.size or 0 for upload in uploads), "The upload is too large. It is")
    files: list[File] = []
    archived_names = []
    for upload in uploads:
        name = upload.name or ""
        if name.lower().endswith(".zip"):
            unpacked = _unpack(name, upload.read(), encoding, shelf)
            files += unpacked.files
            archived_names.append(unpacked.names)
            result.left_out += unpacked.litter
            archives.check_total(sum(len(file.data) for file in files), "The archives together unpack to")
        elif _is_note(name):
            files.append(File(name, upload.read()))
        else:
            raise Refused(f"“{name}” is not a Markdown file or a zip archive.")
    if not any(_is_note(file.path) for file in files):
        raise Refused("There are no Markdown files in that archive.")
    if reading := decoding.reading(archived_names, "File names", "namesEncoding"):
        result.readings.append(reading)
    return files


def _text(file: File, encoding: str, shelf: Shelf) -> decoding.Decoded:
    writes.check_size(len(file.data), f"“{file.path}”")
    if not encoding and (stored := shelf.find(file)):
        encoding = stored.encoding
    decoded = decoding.decode(file.data, encoding, what=f"“{file.path}”")
    if "\0" in decoded.text:
        raise Refused(f"“{file.path}” is not text: it contains NUL characters.")
    return decoded


def _note(path: str, file: File, text: decoding.Decoded) -> Note:
    stem, suffix = splitext(path)
    *folders, title = stem.split("/")
    if len(title) > titles.MAX_TITLE:
        raise Refused(f"The name of “{title[:40]}…” is over {titles.MAX_TITLE} characters.")
    body = text.text.replace("\r\n", "\n").replace("\r", "\n")
    return Note(
        folder=titles.folder(folders),
        title=title,
        suffix=suffix,
        body=body,
        original=None if body.encode() == file.data else file.data,
        encoding=text.legacy if text.chosen else "",
        legacy_name=file.legacy_name,
    )


def _take_text(note: Note, reread: Note) -> bool:
    """With the links as renames have left them. False if the text is the same."""
    note.encoding, body = reread.encoding, reread.body
    for changes in note.relinked:
        body = parsing.retarget(body, {old: parsing.NewTarget(*new) for old, new in changes.items()})
    if body == note.body:
        return False
    writes.check_size(len(body.encode()), f"“{note.title}”")
    note.body, note.words = body, syntax.count_words(body)
    note.version, note.draft = note.version + 1, ""
    return True


class _Import:
    """One import into a workspace whose lock is held."""

    def __init__(self, user: User, workspace: Workspace, result: ImportOut) -> None:
        self.user, self.workspace, self.result = user, workspace, result
        self.shelf = Shelf()
        for row, file in _rows(workspace):
            self.shelf.add(row, file)
        self.notes: list[Note] = []
        self.others: list[Attachment] = []
        self.corrected: list[Note] = []

    def place(self, file: File, text: decoding.Decoded | None, misnamed: Stored | None) -> None:
        """`misnamed` is the same file from an earlier import, which is to take this one's name."""
        here = self.shelf.under_another_reading(file)
        path = here.path if here else self.shelf.path_for(file)
        free = self.shelf.claim(path, file)
        if misnamed and (not free or (misnamed.model is Note) != _is_note(path)):
            self.remove(misnamed)
            misnamed = None
        if free and not misnamed:
            self.add(path, file, text)
        elif (stored := misnamed or self.shelf.by_path.get(path)) and self.correct(stored, path, file, text):
            self.result.corrected += 1
        else:
            self.result.unchanged += 1

    def add(self, path: str, file: File, text: decoding.Decoded | None) -> None:
        if path != file.path:
            self.result.renamed += 1
        if text:
            self.notes.append(_note(path, file, text))
        else:
            self.others.append(
                Attachment(workspace=self.workspace, path=path, data=file.data, legacy_name=file.legacy_name)
            )

    def remove(self, stored: Stored) -> None:
        if stored.model is Note:
            writes.delete(self.user, stored.pk)
            self.workspace.refresh_from_db()
        else:
            self.workspace.attachments.filter(pk=stored.pk).delete()

    def correct(self, stored: Stored, path: str, file: File, text: decoding.Decoded | None) -> bool:
        """In place, so that open tabs and links keep their note. False if there is nothing to change."""
        moved = path != stored.path
        if stored.model is Attachment or not text:
            return moved and bool(self.workspace.attachments.filter(pk=stored.pk).update(path=path))
        reread = text.chosen and text.legacy not in ("", stored.encoding)
        if not moved and not reread:
            return False
        wanted = _note(path, file, text)
        note = self.workspace.notes.select_for_update(no_key=True).get(pk=stored.pk)
        # A save does not take the workspace's lock, so one may have come in since the shelf was read.
        reread = reread and bytes(note.original or b"") == file.data and _take_text(note, wanted)
        if moved:
            note.folder, note.title, note.folded = wanted.folder, wanted.title, names.fold(wanted.title)
            signals.changed.send(Note, user=self.user, key=note.key, title=note.title)
        note.save()
        if moved or reread:
            self.corrected.append(note)
        return moved or reread

    def finish(self) -> None:
        writes.add_notes(self.workspace, self.notes, bulk=True)
        index.update(self.workspace, self.corrected)
        Attachment.objects.bulk_create(self.others, batch_size=20)
        self.result.notes, self.result.other_files = len(self.notes), len(self.others)


@transaction.atomic
def import_files(
    user: User,
    workspace_id: int,
    uploads: Sequence[UploadedFile],
    encoding: str = "",
    names_encoding: str = "",
) -> ImportOut:
    """All or nothing. No file is replaced, but a chosen encoding corrects those read in another."""
    result = ImportOut()
    names_encoding = names_encoding or encoding
    job = _Import(user, writes.lock_workspace(user, workspace_id), result)
    files = _read(uploads, names_encoding, job.shelf, result)
    texts = [_text(file, encoding, job.shelf) if _is_note(file.path) else None for file in files]
    if reading := decoding.reading([text for text in texts if text]):
        result.readings.append(reading)
    # All are taken down first, since one's wrong name may be another's right one.
    misnamed = [job.shelf.take_down(file) if names_encoding else None for file in files]
    for file, text, earlier in zip(files, texts, misnamed, strict=True):
        job.place(file, text, earlier)
    job.finish()
    result.message = result.in_words()
    return result


def file_of(note: Note) -> File:
    data = bytes(note.original) if note.original and not note.relinked else note.body.encode()
    return File(note.path + note.suffix, data, note.edited_at)


def _rows(workspace: Workspace) -> Iterator[tuple[Note | Attachment, File]]:
    for note in in_batches(workspace.notes.filter(deleted_at=None).order_by("id"), 200):
        yield note, file_of(note)
    for attachment in in_batches(workspace.attachments.order_by("id"), 20):
        yield attachment, File(attachment.path, bytes(attachment.data))


def files_of(workspace: Workspace) -> Iterator[File]:
    return (file for _, file in _rows(workspace))


def files_of_all(workspaces: Iterable[Workspace]) -> Iterator[File]:
    """Each workspace in a folder of its name."""
    used: list[str] = []
    for workspace in workspaces:
        folder = names.unused(titles.RESERVED.sub("-", workspace.name), names.among(used), titles.MAX_TITLE)
        used.append(folder)
        yield from (file._replace(path=f"{folder}/{file.path}") for file in files_of(workspace))
