from django.conf import settings
from django.db import models
from django.utils import timezone

from samepage_core.database.owned import Numbered


class Proposal(Numbered):
    """An action that a persona asked to run. The rows are also the action log."""

    class Status(models.TextChoices):
        PROPOSED = "proposed"
        APPROVED = "approved"
        DECLINED = "declined"
        DONE = "done"
        FAILED = "failed"

    user = models.ForeignKey(settings.AUTH_USER_MODEL, models.CASCADE, related_name="+")
    proposed_by = models.CharField(max_length=200)
    description = models.TextField()
    tab_key = models.UUIDField()
    widget_type = models.CharField(max_length=100)
    instance = models.CharField(max_length=200)
    action = models.CharField(max_length=200)
    args = models.JSONField(default=dict, blank=True)
    subject = models.CharField(max_length=64, blank=True, help_text="A digest of what the widget was about.")
    status = models.CharField(max_length=10, choices=Status, default=Status.PROPOSED)
    error = models.TextField(blank=True, help_text="May quote private fields. Only its user may see it.")
    created_at = models.DateTimeField(default=timezone.now, db_index=True)
    decided_at = models.DateTimeField(null=True, blank=True)

    class Meta:
        verbose_name = "persona action"
        indexes = [
            models.Index(fields=["tab_key"], condition=models.Q(status="approved"), name="proposal_approved")
        ]
