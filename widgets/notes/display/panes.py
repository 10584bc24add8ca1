"""The costly parts of the workspace's page. Each has a key, and is made again only when that changes."""

from dataclasses import dataclass

from django.core.paginator import Paginator
from django.template.loader import render_to_string

from .. import queries
from ..models import Note, Workspace
from . import preview

PAGE = 100
DELETED_SHOWN = 100
# Beside the editor, the preview is rendered at every save.
LIVE_PREVIEW_CHARS = 50_000


@dataclass(frozen=True)
class Pane:
    key: tuple[int | str, ...] = ()
    html: str = ""


def listing(before: Pane, workspace: Workspace, query: str, page: int, active: int) -> Pane:
    key = (workspace.pk, workspace.revision, query, page, active)
    if key == before.key:
        return before
    notes = Paginator(queries.matching(queries.listed(workspace.pk), query), PAGE).get_page(page)
    deleted = queries.matching(Note.deleted().filter(workspace=workspace), query).order_by("-deleted_at")
    latest = deleted.values("id", "title")[:DELETED_SHOWN]
    values = {"notes": notes, "deleted": latest, "query": query, "active": active}
    return Pane(key, render_to_string("samepage/notes/list.html", values))


def rendered(before: Pane, workspace: Workspace, note: Note, live: bool) -> Pane:
    cut = live and len(note.body) > LIVE_PREVIEW_CHARS
    key = (note.pk, note.version, workspace.revision, cut)
    if key == before.key:
        return before
    properties, text = preview.render(note, LIVE_PREVIEW_CHARS if cut else None)
    values = {"properties": properties, "text": text, "cut": cut}
    return Pane(key, render_to_string("samepage/notes/preview.html", values))
