"""What is derived from notes and kept in step with them: links, aliases and passages."""

from collections.abc import Sequence

from widgets import TooLarge
from widgets.toolkit import Passage, passages

from ..models import Alias, Link, Note, Workspace
from ..options import options
from ..text import parsing, syntax

PARSED_CHARS = 50_000


def _targets(note: Note) -> set[str]:
    """A long note's include what is in code. A rename does parse it, and so changes only real links."""
    limit = options().MAX_NOTES_PER_WORKSPACE
    if len(note.body) > PARSED_CHARS and len(possible := parsing.possible_targets(note.body)) <= limit:
        return possible
    if len(targets := parsing.targets(note.body)) > limit:
        raise TooLarge(f"“{note.title}” links to more than {limit:,} notes.")
    return targets


def update(workspace: Workspace, notes: Sequence[Note]) -> None:
    """Only the links that have changed are written, since a note may have thousands."""
    stored = Link.objects.filter(note__in=notes).values_list("pk", "note_id", "target")
    unmatched = {(note_id, target): pk for pk, note_id, target in stored}
    links: list[Link] = []
    aliases: list[Alias] = []
    for note in notes:
        owners = {"workspace_id": workspace.pk, "note_id": note.pk}
        for target in _targets(note):
            if not unmatched.pop((note.pk, target), None):
                links.append(Link(**owners, target=target, name=syntax.name_of(target)))
        aliases += [Alias(**owners, name=name) for name in syntax.aliases(syntax.split(note.body)[0])]
    Link.objects.filter(pk__in=unmatched.values()).delete()
    Link.objects.bulk_create(links, batch_size=2000)
    Alias.objects.filter(note__in=notes).delete()
    Alias.objects.bulk_create(aliases, batch_size=2000)
    passages.put([_passage(workspace, note) for note in notes if not note.deleted_at], bulk=len(notes) > 1)


def remove(note: Note) -> None:
    """Its links and aliases stay, so that renames reach it, and links to it can offer to restore it."""
    passages.remove(note.workspace.user_id, passages.NOTES, [str(note.pk)])


def add_place(workspace: Workspace) -> None:
    text, url = f"{workspace.name}, a workspace of notes", workspace.get_absolute_url()
    passages.put([passages.of_place(workspace.user_id, workspace.key, workspace.name, text, url)])


def remove_place(workspace: Workspace) -> None:
    passages.remove(workspace.user_id, passages.PLACES, [workspace.key])
    passages.remove(workspace.user_id, passages.NOTES, map(str, workspace.notes.values_list("id", flat=True)))


def _passage(workspace: Workspace, note: Note) -> Passage:
    return Passage(
        user_id=workspace.user_id,
        source=passages.NOTES,
        key=str(note.pk),
        title=note.title,
        text=note.body,
        meta={"url": note.get_absolute_url()},
    )
