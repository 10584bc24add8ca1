from collections.abc import Iterator
from datetime import timedelta
from typing import Any

from django.dispatch import receiver
from django.utils import timezone

from widgets.toolkit import in_batches, upkeep

from .files import transfer
from .models import Note, Workspace
from .options import options


@receiver(upkeep.prune)
def prune(**kwargs: Any) -> None:
    cutoff = timezone.now() - timedelta(days=options().DELETED_NOTE_DAYS)
    for model in (Note, Workspace):
        model.objects.filter(deleted_at__lt=cutoff).only("id").delete()


@receiver(upkeep.exporting)
def export(user: Any, **kwargs: Any) -> Iterator[tuple[str, bytes]]:
    """Includes what is deleted but can still be restored."""
    kept = transfer.files_of_all(Workspace.objects.filter(user=user).order_by("id"))
    deleted = Note.objects.filter(workspace__user=user).exclude(deleted_at=None)
    yield from ((f"notes/{file.path}", file.data) for file in kept)
    for note in in_batches(deleted, 200):
        yield f"deleted-notes/{note.pk} {note.title}{note.suffix}", transfer.file_of(note).data
