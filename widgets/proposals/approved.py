"""Running the actions that a user has approved, each once, in that user's own tab."""

from django.utils import timezone

from samepage_core.errors import Conflict
from samepage_core.redaction import redact_text

from ..engine import commands
from ..engine.page import Page
from ..engine.protocol import Command, Reply
from ..models import Proposal
from . import CLAIM_WITHIN, Status, arguments_now, move


def _run(page: Page, proposal: Proposal) -> Reply:
    # The page commits its state before it does anything else, so the stored rows are the ones it holds.
    args = arguments_now(proposal, page.tab_key)

    def claim(status: Status = Status.DONE) -> None:
        if not move(proposal.user_id, proposal.pk, Status.APPROVED, status, args=args):
            raise Conflict("This action has been run already.")

    if proposal.runs_in_browser:
        claim(Status.RUNNING)
        task = {"proposal": proposal.pk, "kind": proposal.widget_type, "id": proposal.instance}
        return {"effects": [["emit", "approved", "", task | {"args": proposal.details["args"]}]]}
    command = Command(
        type="command",
        id=1,
        widget=proposal.instance,
        action=proposal.action,
        args=args,
        via="persona",
    )
    return page.execute(command, f"proposal-{proposal.pk}", claim)


def run_next(page: Page) -> Reply | None:
    """Run the oldest approved action for this tab, if there is one."""
    approved = Proposal.objects.filter(user_id=page.user.pk, tab_key=page.tab_key, status=Status.APPROVED)
    proposal = approved.filter(decided_at__gt=timezone.now() - CLAIM_WITHIN).order_by("id").first()
    if proposal is None:
        return None
    try:
        return _run(page, proposal)
    except Exception as error:
        reason = redact_text(commands.reason_for(error))
    move(proposal.user_id, proposal.pk, Status.APPROVED, Status.FAILED, error=reason)
    return page.after_failure(proposal.instance)
