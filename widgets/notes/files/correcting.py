"""Correcting what was imported in the wrong encoding. In place, so that tabs and links keep their notes."""

from widgets.toolkit import User, decoding

from .. import writes
from ..links import index, repaired
from ..models import Attachment, Note
from ..text import syntax, titles
from .archives import File
from .placing import Row, Shelf


def _move(user: User, row: Row, path: str) -> None:
    if isinstance(row, Attachment):
        row.path = path
        row.save(update_fields=["path"])
    else:
        row.folder, row.title, row.suffix = titles.of_file(path)
        writes.store_name(user, row)


def names(user: User, shelf: Shelf, files: list[File]) -> set[Row]:
    """Returns the rows that got another name."""
    misnamed = {row: file for file in files if (row := shelf.under_another_reading(file))}
    # All are taken down first, since one's wrong name may be another's right one.
    shelf.by_path = {path: row for path, row in shelf.by_path.items() if row not in misnamed}
    shelf.by_legacy_name.clear()
    moved = set()
    for row, file in misnamed.items():
        path = shelf.path_for(file)
        if path not in shelf.by_path and isinstance(row, Note) == syntax.is_note(path):
            shelf.by_path[path] = row
            if path != row.file_path:
                _move(user, row, path)
                moved.add(row)
        elif isinstance(row, Note):
            writes.delete(user, row.pk)
        else:
            row.delete()
    shelf.workspace.refresh_from_db()
    retitled = Note.objects.filter(pk__in=[row.pk for row in moved if isinstance(row, Note)])
    index.update(shelf.workspace, list(retitled))
    return moved


def texts(shelf: Shelf, decoded: dict[File, decoding.Decoded]) -> list[Note]:
    """Returns the notes that got another text. Their links stay as renames have left them."""
    misread = {}
    for file, text in decoded.items():
        if isinstance(row := shelf.find(file), Note) and text.legacy not in ("", row.encoding):
            misread[row.pk] = text
    # A save does not take the workspace's lock, so one may have come in since the shelf was read.
    unedited = Note.objects.filter(pk__in=misread).exclude(original=None)
    changed = []
    for note in unedited.select_for_update(no_key=True):
        body = repaired(syntax.with_lf(misread[note.pk].text), note, since=0)
        if body != note.body:
            note.body, note.encoding = body, misread[note.pk].legacy
            changed.append(note)
    writes.store_text(shelf.workspace, changed)
    return changed
