"""Rows that a user can delete, and get back for a while."""

from datetime import timedelta
from typing import ClassVar, Self, TypeVar

from django.db import models
from django.utils import timezone

from .owned import Numbered

Row = TypeVar("Row", bound=models.Model)


class Undeleted(models.Manager[Row]):
    def get_queryset(self) -> models.QuerySet[Row]:
        return super().get_queryset().filter(deleted_at=None)


class Restorable(Numbered):
    KEPT = timedelta(days=30)

    deleted_at = models.DateTimeField(null=True, blank=True)

    # First, and so the default, which the admin, relations and `dumpdata` use.
    with_deleted: ClassVar[models.Manager[Self]] = models.Manager()
    objects: ClassVar[Undeleted[Self]] = Undeleted()

    class Meta:
        abstract = True

    @classmethod
    def deleted(cls) -> models.QuerySet[Self]:
        return cls.with_deleted.exclude(deleted_at=None).order_by("-deleted_at")

    @classmethod
    def expired(cls, kept: timedelta = KEPT) -> models.QuerySet[Self]:
        return cls.with_deleted.filter(deleted_at__lt=timezone.now() - kept)

    def discard(self) -> None:
        self.deleted_at = timezone.now()
        self.save(update_fields=["deleted_at"])

    def restore(self) -> None:
        """Also saves a new name, which it needs if another row has taken its own."""
        self.deleted_at = None
        self.save()
