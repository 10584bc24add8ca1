from django.http import FileResponse, HttpResponse
from django.shortcuts import get_object_or_404
from django.utils.http import content_disposition_header
from ninja import File, Form, Router, UploadedFile

from widgets import Refused
from widgets.toolkit import Camel, Request, Text, zipped

from . import queries, writes
from .files import archives, transfer, zipnames
from .models import Workspace

router = Router(tags=["Notes"], by_alias=True)


class WorkspaceOut(Camel):
    id: int
    name: str
    note_count: int


class Workspaces(Camel):
    items: list[WorkspaceOut]


class ImportIn(Camel):
    encoding: str = ""
    names_encoding: str = ""
    names: list[Text] = []


def _name_exactly(files: list[UploadedFile], names: list[str]) -> None:
    """Django reads HTML entities in an upload's own name, and drops what it takes for unprintable."""
    if len(names) != len(files) or any(name in ("", ".", "..") or "/" in name for name in names):
        raise Refused("Give one name for each file, without a folder.")
    for file, name in zip(files, names, strict=True):
        file.name = name.replace("\\", zipnames.WIDE_BACKSLASH)


@router.get("/workspaces", response=Workspaces)
def list_workspaces(request: Request) -> dict[str, list[Workspace]]:
    writes.first_workspace(request.auth)
    return {"items": list(queries.workspaces(request.auth))}


@router.get("/workspaces/export")
def export_workspaces(request: Request) -> FileResponse:
    """A zip with a folder for each workspace."""
    files = transfer.files_of_all(queries.workspaces(request.auth))
    return zipped(request, "notes.zip", archives.entries(files))


@router.post("/workspaces/{int:workspace_id}/import", response=transfer.ImportOut)
def import_notes(
    request: Request, workspace_id: int, files: File[list[UploadedFile]], form: Form[ImportIn]
) -> transfer.ImportOut:
    """Markdown files or zips of them. If one cannot be imported, none is."""
    workspace = get_object_or_404(queries.workspaces(request.auth), pk=workspace_id)
    if form.names:
        _name_exactly(files, form.names)
    return transfer.import_files(request.auth, workspace.pk, files, form.encoding, form.names_encoding)


@router.get("/workspaces/{int:workspace_id}/export")
def export_workspace(request: Request, workspace_id: int) -> FileResponse:
    """A zip of the workspace's files, by their paths."""
    workspace = get_object_or_404(queries.workspaces(request.auth), pk=workspace_id)
    return zipped(request, f"{workspace.name}.zip", archives.entries(transfer.files_of(workspace)))


@router.get("/notes/{int:note_id}/export")
def export_note(request: Request, note_id: int) -> HttpResponse:
    note = get_object_or_404(queries.notes(request.auth).defer(None), pk=note_id)
    headers = {"Content-Disposition": content_disposition_header(True, note.title + note.suffix)}
    return HttpResponse(note.data, content_type="text/markdown", headers=headers)
