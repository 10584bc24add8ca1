"""Reading a user's workspaces and notes. Each has `get_absolute_url()`."""

from typing import Any

from django.db.models import QuerySet

from .models import Note, Workspace
from .names import fold


def workspaces(user: Any) -> QuerySet[Workspace]:
    """Empty until the first visit. `writes.first_workspace` makes the first one."""
    return Workspace.objects.filter(user=user, deleted_at=None).order_by("id")


def notes(user: Any) -> QuerySet[Note]:
    live = Note.objects.filter(workspace__user=user, workspace__deleted_at=None, deleted_at=None)
    return live.defer("body", "original")


def listed(workspace_id: int) -> QuerySet[Note]:
    return Note.objects.filter(workspace_id=workspace_id, deleted_at=None).defer("body", "original")


def matching(among: QuerySet[Note], words: str) -> QuerySet[Note]:
    """Notes whose title holds all of the words, in order of title."""
    for word in fold(words).split()[:10]:
        among = among.filter(folded__contains=word)
    return among.order_by("folded", "id")


def find(user: Any, title: str) -> Note | None:
    """The note with this title in any letter case. Of several, the one edited last."""
    return notes(user).filter(folded=fold(title)).order_by("-edited_at").first()
