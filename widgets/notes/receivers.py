from collections.abc import Iterator
from datetime import timedelta

from django.dispatch import receiver

from widgets.toolkit import User, UserId, history_erased, in_batches, upkeep

from .files import transfer
from .models import Note, Workspace
from .options import options


@receiver(upkeep.prune)
def prune(**kwargs: object) -> None:
    kept = timedelta(days=options().DELETED_NOTE_DAYS)
    for model in (Note, Workspace):
        model.expired(kept).only("id").delete()


@receiver(upkeep.exporting)
def export(user: User, **kwargs: object) -> Iterator[tuple[str, bytes]]:
    """Includes what is deleted but can still be restored."""
    kept = transfer.files_of_all(Workspace.with_deleted.filter(user=user).order_by("id"))
    deleted = Note.deleted().filter(workspace__user=user)
    yield from ((f"notes/{file.path}", file.data) for file in kept)
    for note in in_batches(deleted, 200):
        yield f"deleted-notes/{note.pk}/{note.file_path}", note.data


@receiver(history_erased)
def forget_visits(user_id: UserId, **kwargs: object) -> None:
    Note.with_deleted.filter(workspace__user_id=user_id).exclude(opened_at=None).update(opened_at=None)
