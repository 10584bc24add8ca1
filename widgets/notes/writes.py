"""Every change to workspaces and notes. Locks are taken on the workspace first, then on its notes."""

from collections.abc import Sequence
from math import ceil
from posixpath import join, normpath

from django.db import transaction
from django.db.models import Q
from django.utils import timezone

from widgets import Conflict, Refused, TooLarge, notify
from widgets.toolkit import User, is_recording, lock_user, names

from . import links, queries, samples, signals
from .links import index
from .models import Note, Workspace
from .options import options
from .text import merging, parsing, syntax, titles

TOPIC = "notes"


def lock_workspace(user: User, workspace_id: int) -> Workspace:
    return Workspace.with_deleted.select_for_update(no_key=True).get(user=user, pk=workspace_id)


def _lock_note(user: User, note_id: int) -> Note:
    notes = Note.with_deleted.select_for_update(no_key=True, of=["self"]).select_related("workspace")
    return notes.get(workspace__user=user, pk=note_id)


def _lock_both(user: User, note_id: int) -> Note:
    lock_workspace(user, Note.with_deleted.values_list("workspace_id", flat=True).get(pk=note_id))
    return _lock_note(user, note_id)


def _list_changed(workspace: Workspace, added: int = 0) -> None:
    if added > 0 and workspace.note_count + added > (limit := options().MAX_NOTES_PER_WORKSPACE):
        raise TooLarge(f"A workspace holds up to {limit:,} notes. Use another workspace.")
    workspace.note_count += added
    workspace.revision += 1
    workspace.save(update_fields=["note_count", "revision"])
    notify(workspace.user_id, TOPIC)


@transaction.atomic
def create_workspace(user: User, name: str) -> Workspace:
    lock_user(user.pk)
    Workspace.require_room(user, options().MAX_WORKSPACES_PER_USER)
    workspace = Workspace(user=user)
    workspace.save_as(titles.file_name(name, "workspace", titles.MAX_WORKSPACE_NAME))
    index.add_place(workspace)
    notify(user.pk, TOPIC)
    return workspace


def first_workspace(user: User) -> Workspace:
    """Made on first use, with the sample content. A user always has one from then on."""
    if workspace := queries.workspaces(user).first():
        return workspace
    with transaction.atomic():
        lock_user(user.pk)
        if workspace := queries.workspaces(user).first():
            return workspace
        if not options().SAMPLE_CONTENT or Workspace.with_deleted.filter(user=user).exists():
            return create_workspace(user, "Notes")
        workspace = create_workspace(user, samples.NAME)
        notes = [Note(title=title, body=body) for title, body in (samples.OPEN | samples.CLOSED).items()]
        add_notes(workspace, notes)
        workspace.tabs = [note.pk for note in notes if note.title in samples.OPEN]
        workspace.active = workspace.tabs[0]
        workspace.save()
        return workspace


@transaction.atomic
def rename_workspace(user: User, workspace_id: int, name: str) -> None:
    lock_user(user.pk)
    workspace = queries.workspaces(user).get(pk=workspace_id)
    workspace.save_as(titles.file_name(name, "workspace", titles.MAX_WORKSPACE_NAME))
    index.add_place(workspace)
    signals.changed.send(Workspace, user=user, key=workspace.key, title=workspace.name)
    notify(user.pk, TOPIC)


@transaction.atomic
def delete_workspace(user: User, workspace_id: int) -> None:
    lock_user(user.pk)
    workspace = lock_workspace(user, workspace_id)
    workspace.discard()
    index.remove_place(workspace)
    signals.changed.send(Workspace, user=user, key=workspace.key, title=None)
    for note in queries.listed(workspace_id).exclude(opened_at=None):
        signals.changed.send(Note, user=user, key=note.key, title=None)
    first_workspace(user)
    notify(user.pk, TOPIC)


@transaction.atomic
def restore_workspace(user: User, workspace_id: int) -> Workspace:
    lock_user(user.pk)
    Workspace.require_room(user, options().MAX_WORKSPACES_PER_USER)
    workspace = lock_workspace(user, workspace_id)
    if workspace.deleted_at:
        workspace.restore()
        index.add_place(workspace)
        index.update(workspace, list(workspace.notes.defer("original")))
        notify(user.pk, TOPIC)
    return workspace


@transaction.atomic
def remember_tabs(workspace_id: int, tabs: list[int], active: int) -> None:
    # Skipped while an import holds the lock: a click should not wait for it.
    free = Workspace.with_deleted.filter(pk=workspace_id).select_for_update(no_key=True, skip_locked=True)
    Workspace.with_deleted.filter(pk__in=free).update(tabs=tabs, active=active)


@transaction.atomic
def visit(user: User, place: Workspace | Note) -> None:
    if not is_recording(user.pk):
        return
    if place.deleted_at or (isinstance(place, Note) and place.workspace.deleted_at):
        return
    if isinstance(place, Note):
        Note.with_deleted.filter(pk=place.pk).update(opened_at=timezone.now())
    signals.opened.send(
        type(place), user=user, title=place.title, url=place.get_absolute_url(), key=place.key
    )


def check_size(size: int, what: str = "This note") -> None:
    if size > (limit := options().MAX_NOTE_BYTES):
        kilobytes = ceil(size / 1000)
        raise TooLarge(f"{what} is too large: {kilobytes:,} KB, and the limit is {limit // 1000:,} KB.")


def _measure(note: Note) -> None:
    check_size(len(note.body.encode()), f"“{note.title}”")
    if "\0" in note.body:
        raise Refused("A note cannot contain NUL characters.")
    note.body = syntax.with_lf(note.body)
    note.folded, note.words = names.fold(note.title), syntax.count_words(note.body)


def add_notes(workspace: Workspace, notes: Sequence[Note]) -> None:
    """The caller holds the workspace's lock, and has made sure that the titles are free."""
    if workspace.deleted_at:
        raise Refused(f"The workspace “{workspace.name}” was deleted. Restore it first.")
    _list_changed(workspace, len(notes))
    for note in notes:
        note.workspace = workspace
        _measure(note)
    index.update(workspace, Note.objects.bulk_create(notes, batch_size=500))


def _is_taken(workspace_id: int, folder: str, title: str, without: int = 0) -> bool:
    same = queries.listed(workspace_id).filter(folder=folder, folded=names.fold(title))
    return same.exclude(pk=without).exists()


def _free_title(workspace_id: int, folder: str, title: str) -> str:
    return names.unused(title, lambda name: _is_taken(workspace_id, folder, name), titles.MAX_TITLE)


@transaction.atomic
def create(user: User, workspace_id: int, title: str, body: str = "", folder: str = "") -> Note:
    """A title that is taken gets a number."""
    workspace = lock_workspace(user, workspace_id)
    note = Note(folder=folder, title=_free_title(workspace_id, folder, title), body=body, typed_title=True)
    add_notes(workspace, [note])
    return note


def capture(user: User, text: str) -> Note:
    """A quick note in the user's first workspace, titled by its first line."""
    if not text.strip():
        raise Refused("Write something first.")
    return create(user, first_workspace(user).pk, titles.title_from(text), text)


def create_linked(user: User, source: Note, target: str) -> Note:
    """The note that a dangling link in `source` names."""
    path = syntax.path_of(target)
    path = normpath(join("/", source.folder if path.startswith(("./", "../")) else "", path))
    *folders, title = map(titles.title, path.lstrip("/").split("/"))
    return create(user, source.workspace_id, title, folder=titles.folder(folders))


def store_text(workspace: Workspace, notes: list[Note], draft: str = "") -> None:
    for note in notes:
        note.draft = draft
        note.version, note.edited_at = note.version + 1, timezone.now()
        _measure(note)
    # An upsert, because bulk_update takes seconds to build its statement for thousands of rows.
    Note.objects.bulk_create(
        notes,
        batch_size=500,
        update_conflicts=True,
        unique_fields=["id"],
        update_fields=["body", "original", "encoding", "relinked", "draft", "version", "edited_at", "words"],
    )
    index.update(workspace, notes)


@transaction.atomic
def save(
    user: User, note_id: int, body: str, version: int, draft: str = "", follows: Sequence[str] = ()
) -> Note:
    """Store `body` only if it was written on top of the stored text: `version`, or a save that it follows."""
    note = _lock_note(user, note_id)
    if note.deleted_at or note.workspace.deleted_at:
        raise Conflict(f"“{note.title}” was deleted, so your text is not saved yet.")
    if note.body != body:
        if note.version != version and not (note.draft and note.draft in (draft, *follows)):
            raise Conflict(f"“{note.title}” was changed somewhere else, so your text is not saved yet.")
        note.body = body
        note.original = None
        store_text(note.workspace, [note], draft)
        notify(user.pk, TOPIC)
    return note


@transaction.atomic
def set_aside(user: User, note_id: int, body: str, label: str) -> Note:
    """Keep a text that lost a conflict among the deleted notes, from where it can be restored."""
    note = _lock_both(user, note_id)
    title = f"{titles.title_from(note.title)} ({label})"
    kept = Note(workspace=note.workspace, folder=note.folder, title=title, body=body, typed_title=True)
    kept.deleted_at = timezone.now()
    _measure(kept)
    kept.save()
    index.update(note.workspace, [kept])
    _list_changed(note.workspace)
    return kept


@transaction.atomic
def keep_mine(user: User, note_id: int, body: str, base: str | None, version: int) -> Note | None:
    """Merge `body`, typed over `base`, with the stored text. Returns a copy of that if any is replaced.

    `version` is that of `base`. The links in `body` follow the renames that came after it.
    """
    note = _lock_both(user, note_id)
    check_size(len(body.encode()))
    body = links.repaired(body, note, version)
    if base is None:
        merged = merging.Merged(body, True)
    else:
        merged = merging.merge(links.repaired(base, note, version), body, note.body)
    save(user, note_id, merged.text, note.version)
    return set_aside(user, note_id, note.body, "replaced version") if merged.overwrites else None


def store_name(user: User, note: Note) -> None:
    note.folded = names.fold(note.title)
    note.save(update_fields=["folder", "title", "suffix", "folded", "legacy_name", "typed_title"])
    signals.changed.send(Note, user=user, key=note.key, title=note.title)


@transaction.atomic
def rename(user: User, note_id: int, title: str, over: Sequence[str] = ()) -> None:
    """Links to the note follow it, and links to another note of the new title stay with that one.

    With `over`, the present title must be one of those.
    """
    note = _lock_both(user, note_id)
    title = titles.title(title)
    if note.deleted_at or note.workspace.deleted_at:
        raise Conflict(f"“{note.title}” was deleted. Restore it first.")
    if over and note.title not in (title, *over):
        raise Conflict(f"This note was renamed “{note.title}” somewhere else, so your title is not saved.")
    if _is_taken(note.workspace_id, note.folder, title, without=note_id):
        raise Conflict(f"There is already a note titled “{title}” here.")
    meant = links.meanings(note, title)
    # No longer the archive's name, so no later choice of encoding may change it.
    note.title, note.legacy_name = title, None
    note.typed_title = True
    store_name(user, note)
    index.update(note.workspace, [note])
    repairs = links.repairs(note, meant)
    sources = []
    for source in Note.with_deleted.filter(pk__in=repairs).select_for_update(no_key=True):
        body = parsing.retarget(source.body, repairs[source.pk])
        if body == source.body:
            continue
        what = f"The title is not changed. With its links to the new one, “{source.title}”"
        check_size(len(body.encode()), what)
        source.body = body
        source.relinked.append([source.version + 1, repairs[source.pk]])
        sources.append(source)
    store_text(note.workspace, sources)
    _list_changed(note.workspace)


@transaction.atomic
def delete(user: User, note_id: int) -> None:
    note = _lock_both(user, note_id)
    if not note.deleted_at:
        note.discard()
        index.remove(note)
        signals.changed.send(Note, user=user, key=note.key, title=None)
        _list_changed(note.workspace, -1)


@transaction.atomic
def restore(user: User, note_id: int) -> Note:
    note = _lock_both(user, note_id)
    if note.deleted_at and not note.workspace.deleted_at:
        clashing = queries.listed(note.workspace_id).filter(folder=note.folder, folded=note.folded)
        if not note.typed_title:
            clashing = clashing.filter(Q(typed_title=True) | Q(title=note.title, suffix=note.suffix))
        if clashing.exists():
            note.title = _free_title(note.workspace_id, note.folder, note.title)
        note.folded = names.fold(note.title)
        note.restore()
        index.update(note.workspace, [note])
        _list_changed(note.workspace, 1)
    return note
