from posixpath import basename

from django.contrib.auth.decorators import login_required
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.utils.http import content_disposition_header
from django.views.decorators.cache import never_cache

from widgets.toolkit import SignedInRequest

from . import writes
from .models import Attachment, Workspace


@login_required
def first(request: SignedInRequest) -> HttpResponse:
    return redirect(writes.first_workspace(request.user))


@never_cache
@login_required
def workspace(request: SignedInRequest, workspace_id: int, note_id: int = 0) -> HttpResponse:
    found = get_object_or_404(Workspace, user=request.user, pk=workspace_id)
    writes.visit(request.user, get_object_or_404(found.notes.defer("body"), pk=note_id) if note_id else found)
    return render(request, "samepage/notes/page.html", {"workspace": found, "note_id": note_id})


@never_cache
@login_required
def attachment(request: SignedInRequest, workspace_id: int, attachment_id: int) -> HttpResponse:
    """Always a download: an imported page or image could hold a script."""
    file = get_object_or_404(
        Attachment, workspace__user=request.user, workspace_id=workspace_id, pk=attachment_id
    )
    headers = {
        "Content-Disposition": content_disposition_header(True, basename(file.path)),
        "X-Content-Type-Options": "nosniff",
    }
    return HttpResponse(bytes(file.data), content_type="application/octet-stream", headers=headers)
