"""What is derived from notes and kept in step with them: links, aliases and passages."""

from collections.abc import Sequence

from widgets import TooLarge
from widgets.toolkit import Passage, passages

from ..models import Alias, Link, Note, Workspace
from ..options import options
from ..text import parsing, syntax

NOTES = "notes"
PLACES = "places"


def update(workspace: Workspace, notes: Sequence[Note]) -> None:
    links: list[Link] = []
    aliases: list[Alias] = []
    for note in notes:
        owners = {"workspace_id": workspace.pk, "note_id": note.pk}
        if len(targets := parsing.targets(note.body)) > (limit := options().MAX_NOTES_PER_WORKSPACE):
            raise TooLarge(f"“{note.title}” links to more than {limit:,} notes.")
        links += [Link(**owners, target=target, name=syntax.name_of(target)) for target in targets]
        aliases += [Alias(**owners, name=name) for name in syntax.aliases(syntax.split(note.body)[0])]
    for derived in (Link, Alias):
        derived.objects.filter(note__in=notes).delete()
    Link.objects.bulk_create(links, batch_size=2000)
    Alias.objects.bulk_create(aliases, batch_size=2000)
    passages.put([_passage(workspace, note) for note in notes if not note.deleted_at], bulk=len(notes) > 1)


def remove(note: Note) -> None:
    """Its links and aliases stay, so that renames reach it, and links to it can offer to restore it."""
    passages.remove(note.workspace.user_id, NOTES, [str(note.pk)])


def add_place(workspace: Workspace) -> None:
    place = Passage(
        user_id=workspace.user_id,
        source=PLACES,
        key=workspace.key,
        title=workspace.name,
        text=f"{workspace.name}, a workspace of notes",
        meta={"url": workspace.get_absolute_url(), "type": "workspace"},
    )
    passages.put([place])


def remove_place(workspace: Workspace) -> None:
    passages.remove(workspace.user_id, PLACES, [workspace.key])
    passages.remove(workspace.user_id, NOTES, map(str, workspace.notes.values_list("id", flat=True)))


def _passage(workspace: Workspace, note: Note) -> Passage:
    return Passage(
        user_id=workspace.user_id,
        source=NOTES,
        key=str(note.pk),
        title=note.title,
        text=note.body,
        meta={"url": note.get_absolute_url()},
    )
