from django.db import models
from django.utils import timezone
from pgvector.django import VectorField

from samepage_core.database.owned import Owned


class Passage(Owned):
    """A piece of one user's text that can be found by meaning: a summary, a history entry, a note."""

    source = models.CharField(max_length=40)
    key = models.CharField(max_length=200)
    title = models.TextField()
    text = models.TextField()
    meta = models.JSONField(default=dict)
    at = models.DateTimeField(default=timezone.now)
    # Lower is sooner; null once every indexed model has a vector for this text.
    pending = models.SmallIntegerField(null=True, default=0)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["user", "source", "key"], name="passage_identity")]
        indexes = [
            models.Index(
                fields=["pending", "id"], condition=models.Q(pending__isnull=False), name="passage_pending"
            )
        ]


class PassageVector(models.Model):
    passage = models.ForeignKey(Passage, models.CASCADE, related_name="vectors", db_index=False)
    model = models.CharField(max_length=200)
    vector = VectorField()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["passage", "model"], name="passage_vector_identity")]


class EmbeddingModel(models.Model):
    """A model's part in a change of embedding model. With no rows, the configured model is active."""

    class Role(models.TextChoices):
        ACTIVE = "active"
        CANDIDATE = "candidate"
        PREVIOUS = "previous"

    name = models.CharField(max_length=200, unique=True)
    role = models.CharField(max_length=10, choices=Role, unique=True)
    validated = models.BooleanField(default=False)

    def __str__(self) -> str:
        return f"{self.name} ({self.role})"
