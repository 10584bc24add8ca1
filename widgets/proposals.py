"""Actions that personas propose. Each runs once, in the user's own tab, after the user approves it."""

import inspect
from dataclasses import dataclass
from datetime import timedelta
from functools import partial
from typing import Any
from uuid import UUID

import orjson
from django.db import transaction
from django.dispatch import receiver
from django.utils import timezone

from uistate import signals
from uistate.errors import Conflict, NotFound
from uistate.limits import check_state
from uistate.models import WidgetState
from uistate.notices import notify
from uistate.redaction import redact, redact_text
from uistate.wording import describe, words

from . import commands
from .actions import Action
from .base import registry
from .models import Proposal
from .page import Page, Reply
from .protocol import Command

TOPIC = "proposals"
# Past this, the screen that the user approved it for is gone.
CLAIM_WITHIN = timedelta(seconds=60)
KEPT = timedelta(days=90)

Status = Proposal.Status


@dataclass(frozen=True)
class Offer:
    """An action that a widget on screen has opened to personas."""

    instance: str
    widget_type: str
    label: str
    name: str
    action: Action

    @property
    def description(self) -> str:
        return inspect.getdoc(self.action.method) or words(self.name).capitalize()

    @property
    def schema(self) -> dict[str, Any]:
        return self.action.arguments.model_json_schema()


def offers(user_id: Any, tab_key: UUID) -> list[Offer]:
    states = WidgetState.objects.live().filter(user_id=user_id, tab__key=tab_key, epoch__gt=0)
    return [
        Offer(instance, kind, label, name, action)
        for instance, kind, label in states.order_by("position").values_list(
            "instance", "widget_type", "label"
        )
        if kind in registry
        for name, action in registry[kind].declared.actions.items()
        if action.personas
    ]


def propose(user_id: Any, tab_key: UUID, instance: str, name: str, args: dict[str, Any], by: str) -> Proposal:
    """The description is made from what would run, so a persona cannot mislabel it."""
    offer = next((o for o in offers(user_id, tab_key) if (o.instance, o.name) == (instance, name)), None)
    if offer is None:
        raise NotFound("No widget in this tab offers that action.")
    check_state(orjson.dumps(args))
    args = redact(args)
    offer.action.validate(args)
    return Proposal.objects.create(
        user_id=user_id,
        proposed_by=by,
        description=describe(f"{words(name).capitalize()} in {offer.label}", args)[:500],
        tab_key=tab_key,
        widget_type=offer.widget_type,
        instance=instance,
        action=name,
        args=args,
    )


def _move(user_id: Any, proposal_id: int, before: Status, after: Status, **fields: Any) -> bool:
    with transaction.atomic():
        proposal = Proposal.objects.filter(user_id=user_id, pk=proposal_id, status=before)
        if moved := proposal.update(status=after, **fields):
            notify(user_id, TOPIC)
    return bool(moved)


def decide(user_id: Any, proposal_id: int, approve: bool) -> bool:
    """False if it is not this user's, or has been decided already."""
    status = Status.APPROVED if approve else Status.DECLINED
    return _move(user_id, proposal_id, Status.PROPOSED, status, decided_at=timezone.now())


def _claim(page: Page, proposal: Proposal) -> None:
    if not _move(proposal.user_id, proposal.pk, Status.APPROVED, Status.DONE):
        raise Conflict("This action has been run already.")
    if page.find(proposal.instance).spec.kind != proposal.widget_type:
        raise NotFound("That widget is no longer on this page.")


def run_next(page: Page) -> Reply | None:
    """Run the oldest approved action for this tab, if there is one."""
    approved = Proposal.objects.filter(user=page.user, tab_key=page.tab_key, status=Status.APPROVED)
    proposal = approved.filter(decided_at__gt=timezone.now() - CLAIM_WITHIN).order_by("id").first()
    if proposal is None:
        return None
    command = Command(
        type="command",
        id=1,
        widget=proposal.instance,
        action=proposal.action,
        args=proposal.args,
        via="persona",
    )
    try:
        return page.execute(command, f"proposal-{proposal.pk}", partial(_claim, page, proposal))
    except Exception as error:
        reason = redact_text(commands.reason_for(error))
    _move(proposal.user_id, proposal.pk, Status.APPROVED, Status.FAILED, error=reason)
    return {}


@receiver(signals.sweep)
def fail_unclaimed(**kwargs: Any) -> None:
    late = Proposal.objects.filter(status=Status.APPROVED, decided_at__lt=timezone.now() - CLAIM_WITHIN)
    for user_id, pk in late.values_list("user_id", "id"):
        _move(user_id, pk, Status.APPROVED, Status.FAILED, error="Its tab is no longer open.")


@receiver(signals.prune)
def prune(**kwargs: Any) -> None:
    Proposal.objects.filter(created_at__lt=timezone.now() - KEPT).delete()


@receiver(signals.exporting)
def export(user: Any, **kwargs: Any) -> dict[str, Any]:
    fields = ("created_at", "proposed_by", "description", "action", "args", "status", "error")
    return {"persona-actions.json": list(Proposal.objects.filter(user=user).values(*fields))}
