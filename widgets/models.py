from django.conf import settings
from django.db import models
from django.utils import timezone

from samepage_core.database.owned import Numbered
from uistate.page import KIND as LISTED_PAGE

TOPIC = "proposals"
SCRIPT = "page_script"


class Proposal(Numbered):
    """An action that a persona asked to run. The rows are also the action log."""

    class Status(models.TextChoices):
        PROPOSED = "proposed"
        APPROVED = "approved"
        DECLINED = "declined"
        RUNNING = "running"
        DONE = "done"
        UNDONE = "undone"
        FAILED = "failed"

    user = models.ForeignKey(settings.AUTH_USER_MODEL, models.CASCADE, related_name="+")
    proposed_by = models.CharField(max_length=200)
    description = models.TextField()
    tab_key = models.UUIDField()
    widget_type = models.CharField(max_length=100)
    instance = models.CharField(max_length=200)
    action = models.CharField(max_length=200)
    args = models.JSONField(default=dict, blank=True)
    details = models.JSONField(
        default=dict,
        db_default={},
        editable=False,
        help_text="The card of an action that the browser runs. Emptied when its tab ends.",
    )
    subject = models.CharField(max_length=64, blank=True, help_text="A digest of what the widget was about.")
    status = models.CharField(max_length=10, choices=Status, default=Status.PROPOSED)
    error = models.TextField(blank=True, help_text="May quote private fields. Only its user may see it.")
    created_at = models.DateTimeField(default=timezone.now, db_index=True)
    decided_at = models.DateTimeField(null=True, blank=True)

    class Meta:
        verbose_name = "persona action"
        indexes = [
            models.Index(fields=["tab_key"], condition=models.Q(status="approved"), name="proposal_approved"),
            models.Index(fields=["id"], condition=~models.Q(details={}), name="proposal_with_details"),
        ]

    @property
    def runs_in_browser(self) -> bool:
        return self.widget_type in (LISTED_PAGE, SCRIPT)

    @property
    def wording(self) -> str:
        return self.details.get("wording", self.description)

    @property
    def changes(self) -> list[dict[str, object]]:
        """A fill's fields. Once they are filled in, each new value is as the page shows it."""
        planned = self.details["args"]["changes"] if self.details and self.widget_type == LISTED_PAGE else []
        if len(values := self.details.get("values", [])) != len(planned):
            return planned
        return [change | {"new": new, "way": "type"} for change, new in zip(planned, values, strict=True)]
