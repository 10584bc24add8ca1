from django.http import HttpResponse
from django.shortcuts import get_object_or_404
from django.utils.http import content_disposition_header
from ninja import File, Router, UploadedFile

from uistate.schemas import Camel, Request

from . import archives, queries, transfer, writes
from .models import Workspace

router = Router(tags=["Notes"])


class WorkspaceOut(Camel):
    id: int
    name: str
    note_count: int


class Workspaces(Camel):
    items: list[WorkspaceOut]


class ImportOut(Camel):
    notes: int
    other_files: int
    unchanged: int
    renamed: int
    message: str


def _download(name: str, data: bytes, content_type: str = "application/zip") -> HttpResponse:
    headers = {"Content-Disposition": content_disposition_header(True, name)}
    return HttpResponse(data, content_type=content_type, headers=headers)


@router.get("/workspaces", response=Workspaces, by_alias=True)
def list_workspaces(request: Request) -> dict[str, list[Workspace]]:
    writes.first_workspace(request.auth)
    return {"items": list(queries.workspaces(request.auth))}


@router.get("/workspaces/export")
def export_workspaces(request: Request) -> HttpResponse:
    """A zip with a folder for each workspace."""
    return _download("notes.zip", archives.pack(transfer.files_of_all(queries.workspaces(request.auth))))


@router.post("/workspaces/{int:workspace_id}/import", response=ImportOut, by_alias=True)
def import_notes(request: Request, workspace_id: int, files: File[list[UploadedFile]]) -> transfer.Imported:
    """Markdown files or zips of them. If one cannot be imported, none is."""
    workspace = get_object_or_404(queries.workspaces(request.auth), pk=workspace_id)
    return transfer.import_files(request.auth, workspace.pk, files)


@router.get("/workspaces/{int:workspace_id}/export")
def export_workspace(request: Request, workspace_id: int) -> HttpResponse:
    """A zip of the workspace's files, by their paths."""
    workspace = get_object_or_404(queries.workspaces(request.auth), pk=workspace_id)
    return _download(f"{workspace.name}.zip", archives.pack(transfer.files_of(workspace)))


@router.get("/notes/{int:note_id}/export")
def export_note(request: Request, note_id: int) -> HttpResponse:
    note = get_object_or_404(queries.notes(request.auth).defer(None), pk=note_id)
    return _download(note.title + note.suffix, transfer.file_of(note).data, "text/markdown")
