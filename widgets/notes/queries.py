"""Reading a user's workspaces and notes. Each has `get_absolute_url()`."""

from django.db.models import Q, QuerySet

from widgets import Conflict, NotFound
from widgets.toolkit import User, names

from .models import Note, Workspace
from .text.titles import MAX_TITLE


def workspaces(user: User) -> QuerySet[Workspace]:
    """Empty until the first visit. `writes.first_workspace` makes the first one."""
    return Workspace.objects.filter(user=user).order_by("id")


def notes(user: User) -> QuerySet[Note]:
    return Note.objects.filter(workspace__user=user, workspace__deleted_at=None).defer("body", "original")


def listed(workspace_id: int) -> QuerySet[Note]:
    return Note.objects.filter(workspace_id=workspace_id).defer("body", "original")


def matching(among: QuerySet[Note], words: str) -> QuerySet[Note]:
    """Notes whose title or folder holds all of the words, in order of title."""
    for word in names.fold(words).split()[:10]:
        among = among.filter(Q(folded__contains=word) | Q(folder__icontains=word))
    return among.order_by("folded", "id")


def find(user: User, title: str) -> Note | None:
    """The note with this title in any letter case. Of several, the one edited last."""
    return notes(user).filter(folded=names.fold(title)).order_by("-edited_at").first()


def meant_by(user: User, words: str, workspace_id: int) -> Note:
    """The note that someone asks for by name. One in the given workspace comes before the others."""
    for candidates in (notes(user).filter(folded=names.fold(words)), matching(notes(user), words)):
        found = list(candidates.filter(workspace_id=workspace_id)[:4]) or list(candidates[:4])
        if words.strip() and len({note.folded for note in found}) == 1:
            return found[0]
    if words.strip() and found:
        examples = f"“{found[0].title}” and “{found[-1].title}”"
        raise Conflict(f"Several notes match, such as {examples}. Give the whole title.")
    raise NotFound(f"You have no note titled “{words[:MAX_TITLE]}”.")
