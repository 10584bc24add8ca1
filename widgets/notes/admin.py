from django.contrib import admin
from django.db.models import QuerySet
from django.http import HttpRequest

from widgets.toolkit import Ledger

from .models import Note, Workspace


@admin.register(Workspace)
class WorkspaceAdmin(Ledger):
    fields = list_display = ("__str__", "user", "note_count", "created_at", "deleted_at")
    list_filter = ["created_at", ("deleted_at", admin.EmptyFieldListFilter)]


@admin.register(Note)
class NoteAdmin(Ledger):
    owner = "workspace__user"
    fields = list_display = ("__str__", "workspace", "words", "version", "edited_at", "deleted_at")
    list_filter = ["edited_at", ("deleted_at", admin.EmptyFieldListFilter)]

    def get_queryset(self, request: HttpRequest) -> QuerySet[Note]:
        return super().get_queryset(request).defer("body", "original")
