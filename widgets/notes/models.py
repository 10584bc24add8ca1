from django.db import models
from django.db.models import Q
from django.urls import reverse
from django.utils import timezone

from widgets.toolkit import Place, Restorable


class Workspace(Place):
    note_count = models.PositiveIntegerField(default=0)
    # Goes up when the list of notes changes, so that a save need not read the list again.
    revision = models.PositiveIntegerField(default=0)
    # The ids of the notes last open here, and the active one. A new browser tab starts from them.
    tabs = models.JSONField(default=list)
    active = models.BigIntegerField(default=0)
    created_at = models.DateTimeField(default=timezone.now)

    def get_absolute_url(self) -> str:
        return reverse("samepage:workspace", args=[self.pk])


class Note(Restorable):
    """A Markdown file. Its title is the file's name without the suffix."""

    workspace = models.ForeignKey(Workspace, models.CASCADE, related_name="notes")
    folder = models.CharField(max_length=400, blank=True)
    title = models.CharField(max_length=200)
    suffix = models.CharField(max_length=10, default=".md")
    # It was typed, and so may have no namesake. Imported titles may differ in suffix or letter case alone.
    typed_title = models.BooleanField(default=False, db_default=False)
    # The title with letter case and Unicode form evened out, for order and look-up.
    folded = models.TextField()
    body = models.TextField(blank=True)
    # An imported file's own bytes, if they are not the body in UTF-8. Dropped at the first edit.
    original = models.BinaryField(null=True)
    # The encoding in which they were read, unless they were sound Unicode.
    encoding = models.CharField(max_length=40, blank=True)
    # How renames have changed its links: for each, the version that it made and the new targets by the old.
    relinked = models.JSONField(default=list)
    # The bytes of its path in an archive, if they were not Unicode. A later import finds it by them.
    legacy_name = models.BinaryField(null=True)
    words = models.PositiveIntegerField(default=0)
    version = models.PositiveIntegerField(default=1)
    # The draft that wrote this version. It may write again before it has heard the version's number.
    draft = models.CharField(max_length=40, blank=True)
    edited_at = models.DateTimeField(default=timezone.now)
    opened_at = models.DateTimeField(null=True, blank=True)

    class Meta:
        indexes = [
            models.Index(fields=["workspace", "folded"], condition=Q(deleted_at=None), name="note_listed"),
            models.Index(
                fields=["workspace", "-deleted_at"], condition=~Q(deleted_at=None), name="note_deleted"
            ),
        ]

    def get_absolute_url(self) -> str:
        return reverse("samepage:note", args=[self.workspace_id, self.pk])

    @property
    def key(self) -> str:
        return f"note:{self.pk}"

    @property
    def path(self) -> str:
        """Without the suffix, as a wiki link would give it."""
        return f"{self.folder}/{self.title}".lstrip("/")

    @property
    def file_path(self) -> str:
        return self.path + self.suffix

    @property
    def data(self) -> bytes:
        """The bytes of its file in an export."""
        return bytes(self.original) if self.original and not self.relinked else self.body.encode()

    def holds(self, data: bytes) -> bool:
        """A note whose links a rename has changed is known by its imported bytes and by its exported ones."""
        return data in (self.original, self.data)


class Alias(models.Model):
    """A further name that a note answers to, from its front matter."""

    workspace = models.ForeignKey(Workspace, models.CASCADE, related_name="+", db_index=False)
    note = models.ForeignKey(Note, models.CASCADE, related_name="aliases")
    name = models.TextField()

    class Meta:
        indexes = [models.Index(fields=["workspace", "name"], name="note_alias_name")]


class Link(models.Model):
    """A link in a note. It holds a name, not a note, since that note may not exist yet."""

    workspace = models.ForeignKey(Workspace, models.CASCADE, related_name="+", db_index=False)
    note = models.ForeignKey(Note, models.CASCADE, related_name="links")
    target = models.TextField()
    name = models.TextField()

    class Meta:
        indexes = [models.Index(fields=["workspace", "name"], name="note_link_name")]


class Attachment(models.Model):
    """A file in an imported archive that is not a note. It is kept so that an export loses nothing."""

    workspace = models.ForeignKey(Workspace, models.CASCADE, related_name="attachments")
    path = models.TextField()
    data = models.BinaryField()
    legacy_name = models.BinaryField(null=True)

    @property
    def file_path(self) -> str:
        return self.path

    def holds(self, data: bytes) -> bool:
        return data == self.data
