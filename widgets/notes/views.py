from django.contrib.auth.decorators import login_required
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render

from . import writes
from .models import Workspace


@login_required
def first(request: HttpRequest) -> HttpResponse:
    return redirect(writes.first_workspace(request.user))


@login_required
def workspace(request: HttpRequest, workspace_id: int, note_id: int = 0) -> HttpResponse:
    found = get_object_or_404(Workspace, user=request.user, pk=workspace_id)
    writes.visit(request.user, get_object_or_404(found.notes.defer("body"), pk=note_id) if note_id else found)
    return render(request, "samepage/notes/page.html", {"workspace": found, "note_id": note_id})
