"""What the browser says became of an action that it ran, and forgetting that when the tab ends."""

from datetime import timedelta
from typing import Literal

from django.db import transaction
from django.db.models import Exists, OuterRef, Q
from django.utils import timezone
from django.utils.translation import gettext_noop
from pydantic import Field

from samepage_core.errors import NotFound
from samepage_core.messaging.notices import notify
from samepage_core.redaction import redact
from samepage_core.schemas import Camel, Text
from samepage_core.users import UserId
from uistate.models import Tab

from ..models import TOPIC, Proposal

Status = Proposal.Status
LONGEST_RUN = timedelta(minutes=10)

FAULTS = {
    "left": gettext_noop("This was for a page that has since been left or reloaded, so nothing was done."),
    "changed": gettext_noop("The field has changed since you asked, so nothing was filled in. Ask again."),
    "absent": gettext_noop("The field has no such option, so nothing was filled in."),
    "ambiguous": gettext_noop("Several options match, so nothing was filled in. Give the full name."),
    "unreachable": gettext_noop("The field's options could not be loaded, so nothing was filled in."),
    "rejected": gettext_noop("The field did not take the value, so nothing was filled in."),
    "edited": gettext_noop("A field has changed since it was filled in, so nothing was undone."),
    "kept": gettext_noop("The field did not take its old value, so nothing was undone."),
    "threw": gettext_noop("The page could not do it."),
    "silent": gettext_noop("The page did not say how this ended. Check before you ask again."),
    "closed": gettext_noop("Its tab was closed, so nothing was done."),
}


class Outcome(Camel):
    status: Literal["done", "failed", "undone"]
    fault: Literal[tuple(FAULTS)] | None = None  # type: ignore[valid-type]
    ref: int | None = Field(None, description="The field that the fault is about.")
    result: Text = Field("", max_length=2000, description="What a handler returned or threw.")
    values: list[bool | Text] = Field([], max_length=100, description="What the filled fields now show.")
    stopped_submit: bool = False


@transaction.atomic
def report(user_id: UserId, proposal_id: int, outcome: Outcome) -> None:
    """A report that is repeated or out of turn changes nothing."""
    proposal = Proposal.objects.select_for_update().filter(user_id=user_id, pk=proposal_id).first()
    if proposal is None or not proposal.runs_in_browser:
        raise NotFound("You have no such action.")
    if proposal.status != (Status.DONE if outcome.status == "undone" else Status.RUNNING):
        return
    # An undo that fails leaves the action done.
    if not (outcome.status == "undone" and outcome.fault):
        proposal.status = outcome.status
    proposal.error = FAULTS.get(outcome.fault or "", "")
    if proposal.details:
        said = redact(outcome.model_dump(exclude={"status", "fault"}, exclude_defaults=True, by_alias=False))
        proposal.details = proposal.details | {"ref": None} | said
    proposal.save(update_fields=["status", "error", "details"])
    notify(user_id, TOPIC)


@transaction.atomic
def end_abandoned() -> None:
    is_open = Exists(Tab.objects.live().filter(user=OuterRef("user"), key=OuterRef("tab_key")))
    overdue = Q(status=Status.RUNNING, decided_at__lt=timezone.now() - LONGEST_RUN)
    held = Proposal.objects.exclude(details={}).annotate(is_open=is_open)
    for proposal in held.filter(Q(is_open=False) | overdue).select_for_update(skip_locked=True):
        if fault := {Status.PROPOSED: "closed", Status.RUNNING: "silent"}.get(Status(proposal.status)):
            proposal.status, proposal.error = Status.FAILED, FAULTS[fault]
        if not proposal.is_open:
            proposal.details = {}
        proposal.save(update_fields=["status", "error", "details"])
        notify(proposal.user_id, TOPIC)
