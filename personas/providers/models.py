from django.db import models

from samepage_core import sealing
from samepage_core.database.owned import OnePerUser, Owned

from .calls.outcomes import Outcome
from .table import PROVIDERS, Provider

MAX_MODEL_CHARS = 200


class Credential(Owned):
    """A key and its last result. A replacement is a second row until it is saved, so the old key works on."""

    slug = models.CharField("provider", max_length=20)
    # Empty for a self-hosted server that needs no key.
    sealed = models.TextField(blank=True)
    saved = models.BooleanField(default=False)
    # Save was pressed, and the key takes the saved one's place once it passes a test.
    replacing = models.BooleanField(default=False, db_default=False)
    chosen = models.BooleanField(default=False)
    picked_model = models.CharField(max_length=MAX_MODEL_CHARS, blank=True)
    listed_models = models.JSONField(default=list)

    result = models.CharField(max_length=20, default=Outcome.UNTESTED.name)
    response_ms = models.PositiveIntegerField(null=True)
    checked_at = models.DateTimeField(null=True)
    # The user waits for a test. A retry after a rate limit is due too, but runs unseen.
    testing = models.BooleanField(default=False)
    due_at = models.DateTimeField(null=True)
    attempts = models.PositiveSmallIntegerField(default=0)

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["user", "slug", "saved"], name="samepage_one_key"),
            models.UniqueConstraint(
                fields=["user"], condition=models.Q(chosen=True), name="samepage_one_choice"
            ),
        ]
        indexes = [
            models.Index(fields=["due_at"], condition=models.Q(due_at__isnull=False), name="samepage_key_due")
        ]

    @property
    def provider(self) -> Provider:
        return PROVIDERS[self.slug]

    @property
    def outcome(self) -> Outcome:
        return Outcome[self.result]

    @property
    def status(self) -> str:
        return "testing" if self.testing else self.outcome.status

    @property
    def tone(self) -> str:
        return "" if self.testing else self.outcome.tone

    @property
    def sentence(self) -> str:
        return self.outcome.sentence.format(name=self.provider.name)

    @property
    def advice(self) -> str:
        return self.outcome.advice.format(name=self.provider.name)

    @property
    def usable(self) -> bool:
        return bool(self.provider.url) and not self.outcome.lasting

    @property
    def model(self) -> str:
        suggested = self.provider.model
        if self.picked_model or not self.listed_models or suggested in self.listed_models:
            return self.picked_model or suggested
        return next((name for name in self.listed_models if not self.provider.passes_on(name)), "")

    def reveal(self) -> str | None:
        """None if no secret key of the site opens it."""
        return self.sealed and sealing.unseal(self.sealed)

    reveal.alters_data = True  # type: ignore[attr-defined]


class BuiltInChoice(OnePerUser):
    """Its user chose built-in answers. That outlasts their keys, so no key is put to use unasked."""
