"""Actions that personas propose. Each runs once, in the user's own tab, after the user approves it."""

from datetime import timedelta
from functools import partial
from typing import Any
from uuid import UUID

import orjson
from django.db import transaction
from django.db.models import Exists, OuterRef, Q
from django.dispatch import receiver
from django.utils import timezone

from uistate import signals
from uistate.errors import Conflict, NotFound, Refused
from uistate.limits import check_state
from uistate.models import WidgetState
from uistate.notices import notify
from uistate.redaction import redact_text

from . import commands
from .base import registry
from .models import Proposal
from .offers import Args, Offer
from .page import Page, Reply
from .protocol import Command
from .targets.resolving import CHANGED

__all__ = ["TOPIC", "Offer", "decide", "offers", "propose", "public_reason", "run_next"]

TOPIC = "proposals"
# Past this, the screen that the user approved it for is gone.
CLAIM_WITHIN = timedelta(seconds=60)
KEPT = timedelta(days=90)

CLOSED = "Its tab is no longer open, or has left the page."
NOT_HERE = "This was proposed for something that is not on this page. Approve it there, or ask again."
REFUSED = "The widget did not accept it."

Status = Proposal.Status


def offers(user_id: Any, tab_key: UUID) -> list[Offer]:
    states = WidgetState.objects.live().filter(user_id=user_id, tab__key=tab_key, epoch__gt=0)
    return [
        Offer(state.instance, state.widget_type, state.label, name, action, state.state, state.params)
        for state in states.order_by("position")
        if state.widget_type in registry
        for name, action in registry[state.widget_type].declared.actions.items()
        if action.personas
    ]


def _offer(user_id: Any, tab_key: UUID, instance: str, name: str) -> Offer | None:
    return next((o for o in offers(user_id, tab_key) if (o.instance, o.name) == (instance, name)), None)


def propose(user_id: Any, tab_key: UUID, instance: str, name: str, args: Args, by: str) -> Proposal:
    """Refused unless each argument that names a row names exactly one in the widget's shared state."""
    if (offer := _offer(user_id, tab_key, instance, name)) is None:
        raise NotFound("No widget in this tab offers that action.")
    aimed = offer.aim(args)
    ready = offer.checked(aimed)
    check_state(orjson.dumps(ready))
    return Proposal.objects.create(
        user_id=user_id,
        proposed_by=by,
        description=redact_text(offer.in_words(aimed)),
        tab_key=tab_key,
        widget_type=offer.widget_type,
        instance=instance,
        action=name,
        args=ready,
        rows=offer.identities(aimed),
        subject=offer.subject,
    )


def _same_offer(proposal: Proposal, tab_key: UUID) -> Offer | None:
    """The proposal's action in this tab, if its widget is there and is about the same thing."""
    offer = _offer(proposal.user_id, tab_key, proposal.instance, proposal.action)
    if offer and offer.widget_type == proposal.widget_type and proposal.subject in ("", offer.subject):
        return offer
    return None


def public_reason(proposal: Proposal) -> str:
    """Why it failed, for anyone but its user. A widget's own refusal may quote what is private."""
    return proposal.error if proposal.error in ("", CLOSED, NOT_HERE, CHANGED) else REFUSED


def _move(user_id: Any, proposal_id: int, before: Status, after: Status, **fields: Any) -> bool:
    with transaction.atomic():
        proposal = Proposal.objects.filter(user_id=user_id, pk=proposal_id, status=before)
        if moved := proposal.update(status=after, **fields):
            notify(user_id, TOPIC)
    return bool(moved)


def decide(user_id: Any, proposal_id: int, approve: bool, here: UUID | None = None) -> bool:
    """False if it is not this user's, or has been decided already.

    It runs `here`, in the tab where the user approved it, or else in the tab that asked."""
    proposal = Proposal.objects.filter(user_id=user_id, pk=proposal_id, status=Status.PROPOSED).first()
    if proposal is None:
        return False
    move = partial(_move, user_id, proposal_id, Status.PROPOSED, decided_at=timezone.now())
    if not approve:
        return move(Status.DECLINED)
    tab_key = here or proposal.tab_key
    if _same_offer(proposal, tab_key):
        return move(Status.APPROVED, tab_key=tab_key)
    if here:
        raise Refused(NOT_HERE)
    return move(Status.FAILED, error=CLOSED)


def _claim(proposal: Proposal, args: Args) -> None:
    if not _move(proposal.user_id, proposal.pk, Status.APPROVED, Status.DONE, args=args):
        raise Conflict("This action has been run already.")


def _run(page: Page, proposal: Proposal) -> Reply:
    # The page commits its state before it does anything else, so the stored rows are the ones it holds.
    if (offer := _same_offer(proposal, page.tab_key)) is None:
        raise NotFound(CHANGED)
    args = offer.arguments(proposal.args, proposal.rows)
    command = Command(
        type="command", id=1, widget=proposal.instance, action=proposal.action, args=args, via="persona"
    )
    return page.execute(command, f"proposal-{proposal.pk}", partial(_claim, proposal, args))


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
    _move(proposal.user_id, proposal.pk, Status.APPROVED, Status.FAILED, error=reason)
    return page.after_failure(proposal.instance)


@receiver(signals.sweep)
def fail_unclaimed(**kwargs: Any) -> None:
    shown = WidgetState.objects.live().filter(user=OuterRef("user"), tab__key=OuterRef("tab_key"))
    late = Q(decided_at__lt=timezone.now() - CLAIM_WITHIN)
    lost = Proposal.objects.filter(late | ~Exists(shown), status=Status.APPROVED)
    for user_id, pk in lost.values_list("user_id", "id"):
        _move(user_id, pk, Status.APPROVED, Status.FAILED, error=CLOSED)


@receiver(signals.prune)
def prune(**kwargs: Any) -> None:
    Proposal.objects.filter(created_at__lt=timezone.now() - KEPT).delete()


@receiver(signals.exporting)
def export(user: Any, **kwargs: Any) -> dict[str, Any]:
    fields = ("created_at", "proposed_by", "description", "action", "args", "status", "error")
    return {"persona-actions.json": list(Proposal.objects.filter(user=user).values(*fields))}
