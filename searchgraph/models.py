import uuid
from functools import cached_property

from django.core.exceptions import ValidationError
from django.db import models
from django.utils import timezone
from pgvector.django import HalfVectorField

from samepage_core.database.owned import OnePerUser, Owned

from .state import SearchState, storage

# Every user has these two collections of their own, so no catalog may take their names.
PRIVATE = {"notes": "My notes", "history": "My history"}


def validate_unreserved(name: str) -> None:
    if name.lower() in PRIVATE:
        raise ValidationError(f"“{name}” is reserved for each user's own {name.lower()}.")


class Collection(models.Model):
    """A catalog that every signed-in user can search."""

    name = models.CharField(max_length=100, unique=True, validators=[validate_unreserved])
    description = models.TextField(blank=True)
    size = models.PositiveIntegerField(default=0, editable=False)
    # New after every change, so that a worker knows when its index in memory is stale.
    version = models.UUIDField(default=uuid.uuid4, editable=False)
    updated_at = models.DateTimeField(auto_now=True)

    class Meta:
        verbose_name = "catalog"

    def __str__(self) -> str:
        return self.name


class Record(models.Model):
    collection = models.ForeignKey(Collection, models.CASCADE, related_name="records", db_index=False)
    key = models.CharField(max_length=200)
    name = models.TextField()
    # The fields of a `catalog.entries.Entry`.
    data = models.JSONField()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["collection", "key"], name="record_identity")]

    def __str__(self) -> str:
        return self.name


class FacetVector(models.Model):
    """The vector of one side of a record: its name, description, categories, features or examples."""

    record = models.ForeignKey(Record, models.CASCADE, related_name="+", db_index=False)
    model = models.CharField(max_length=200)
    facet = models.CharField(max_length=20)
    digest = models.CharField(max_length=32)
    vector = HalfVectorField()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["record", "model", "facet"], name="facet_identity")]


class RecordVector(models.Model):
    """The weighted sum of a record's facets, so that one scan or one index ranks by all of them."""

    collection = models.ForeignKey(Collection, models.CASCADE, related_name="+", db_index=False)
    record = models.ForeignKey(Record, models.CASCADE, related_name="+", db_index=False)
    model = models.CharField(max_length=200)
    vector = HalfVectorField()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["record", "model"], name="record_vector_identity")]
        indexes = [models.Index(fields=["collection", "model"], name="record_vector_collection")]


class Import(models.Model):
    """A file on its way into a catalog, by way of a worker."""

    class Status(models.TextChoices):
        WAITING = "waiting"
        RUNNING = "running"
        DONE = "done"
        FAILED = "failed"

    collection = models.CharField("catalog", max_length=100, validators=[validate_unreserved])
    description = models.CharField(max_length=300, blank=True)
    file_name = models.CharField(max_length=255)
    content = models.BinaryField()
    encoding = models.CharField(
        max_length=40, blank=True, help_text="For text that is not UTF-8 or Western: cp1251, say."
    )
    replace = models.BooleanField(default=False, help_text="Remove the records that this file does not have.")
    status = models.CharField(max_length=10, choices=Status, default=Status.WAITING, db_index=True)
    attempts = models.PositiveSmallIntegerField(default=0)
    done = models.PositiveIntegerField(default=0)
    total = models.PositiveIntegerField(default=0)
    outcome = models.TextField(blank=True)
    created_at = models.DateTimeField(default=timezone.now)

    class Meta:
        verbose_name = "catalog import"

    def __str__(self) -> str:
        return f"{self.file_name} into {self.collection}"


class Run(Owned):
    """One search with its whole state. A widget's search is stored at once, and waits for a worker."""

    id = models.UUIDField(primary_key=True, default=uuid.uuid4)
    collection = models.CharField(max_length=100)
    request = models.JSONField()
    waiting = models.BooleanField(default=False)
    refusal = models.TextField(blank=True)
    result_count = models.PositiveSmallIntegerField(default=0)
    milliseconds = models.FloatField(default=0)
    timings = models.JSONField(default=dict)
    degraded = models.BooleanField(default=False)
    compressed = models.BinaryField(default=b"")
    created_at = models.DateTimeField(default=timezone.now, db_index=True)

    class Meta:
        verbose_name = "search run"
        indexes = [
            models.Index(fields=["user", "-created_at"], name="run_by_user"),
            models.Index(fields=["created_at"], condition=models.Q(waiting=True), name="run_waiting"),
        ]

    @cached_property
    def state(self) -> SearchState | None:
        return storage.decompress(bytes(self.compressed)) if self.compressed else None


class Alert(models.Model):
    """One row for each kind of trouble in a collection, however often it recurs."""

    collection = models.CharField(max_length=100)
    type = models.CharField(max_length=20)
    severity = models.CharField(max_length=10)
    message = models.CharField(max_length=200)
    advice = models.TextField()
    count = models.PositiveIntegerField(default=0)
    last_seen = models.DateTimeField(default=timezone.now)

    class Meta:
        verbose_name = "search alert"
        constraints = [
            models.UniqueConstraint(fields=["collection", "message"], name="search_alert_identity")
        ]

    def __str__(self) -> str:
        return self.message


class Click(Owned):
    record = models.ForeignKey(Record, models.CASCADE, related_name="+")
    at = models.DateTimeField(auto_now=True)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["user", "record"], name="search_click_identity")]


class Preference(OnePerUser):
    personalize = models.BooleanField(default=True)
    favorites = models.JSONField(default=list)
