"""The notes app, which a host project may leave out. Its models can be imported only if it is installed."""

from django.apps import apps

from widgets import Refused
from widgets.toolkit import User

if INSTALLED := apps.is_installed("widgets.notes"):
    from widgets.notes import queries, writes
    from widgets.notes.models import Note, Workspace

CANDIDATES = 20


def _require() -> None:
    if not INSTALLED:
        raise Refused("This site has no notes.")


def workspaces(user: User) -> list["Workspace"]:
    """A new user's first workspace is made here, so that navigation can show it."""
    if not INSTALLED:
        return []
    return list(queries.workspaces(user)) or [writes.first_workspace(user)]


def create_workspace(user: User, name: str) -> "Workspace":
    _require()
    return writes.create_workspace(user, name)


def capture(user: User, text: str) -> "Note":
    _require()
    note = writes.capture(user, text)
    writes.visit(user, note)
    return note


def titles(user: User) -> list[tuple[int, str, str, int, str]]:
    """Each note's id, title and folder, and its workspace's id and name."""
    if not INSTALLED:
        return []
    notes = queries.notes(user).order_by("pk")
    return list(notes.values_list("pk", "title", "folder", "workspace_id", "workspace__name"))


def notes_like(user: User, title: str) -> list["Note"]:
    _require()
    exact = queries.find(user, title)
    return [exact] if exact else list(queries.matching(queries.notes(user), title)[:CANDIDATES])
