"""Actions that personas propose. Each runs once, in the user's own tab, after the user approves it.

`offers` is the way in. `arguments` decides which arguments are `pointers` to the widget's `rows`,
`subjects` ties a card to what was shown, and `approved` runs it. `browser` has the actions that the
page itself runs, and `outcomes` what it reports of them.
"""

from contextlib import suppress
from datetime import timedelta
from functools import partial
from uuid import UUID

import orjson
from django.db import transaction
from django.db.models import Exists, OuterRef, Q
from django.dispatch import receiver
from django.utils import timezone

from rag.tables.clock import Clock
from samepage_core import upkeep
from samepage_core.errors import Conflict, NotFound, Refused
from samepage_core.messaging.notices import notify
from samepage_core.users import User, UserId
from uistate.models import Tab, WidgetState
from uistate.page import KIND, page_of
from uistate.screen import Screen, SeenWidget
from uistate.store.limits import check_state

from ..base import registry
from ..models import TOPIC, Proposal
from . import browser, outcomes
from .offers import Args, Offer

# Past this, the screen that the user approved it for is gone.
CLAIM_WITHIN = timedelta(seconds=60)
KEPT = timedelta(days=90)

CLOSED = "Its tab is no longer open, or has left the page."
NOT_HERE = "What this was proposed for has changed or is not on this page. Go back to it, or ask again."
CHANGED = "What this was meant for has changed or is no longer on the screen, so nothing was done. Ask again."
REFUSED = "The widget did not accept it."

Status = Proposal.Status


def _in_browser(tab: Tab, states: list[WidgetState]) -> list[Offer]:
    clock = Clock.of(Screen(tab=tab.key, time_zone=tab.time_zone, language=tab.language))
    pages = [page_of(SeenWidget.model_validate(state)) for state in states if state.widget_type == KIND]
    fills = [browser.fill_offer(page, clock) for page in pages if page and page.forms]
    return [*fills, *browser.script_offers(tab)]


def offers(user_id: UserId, tab_key: UUID) -> list[Offer]:
    if not (tab := Tab.objects.live().filter(user_id=user_id, key=tab_key).first()):
        return []
    states = list(WidgetState.objects.live().filter(tab=tab, epoch__gt=0).order_by("position"))
    return _in_browser(tab, states) + [
        Offer(state.instance, state.widget_type, state.label, name, action, state.state, stored=state)
        for state in states
        if state.widget_type in registry
        for name, action in registry[state.widget_type].declared.actions.items()
        if action.personas
    ]


def _offer(user_id: UserId, tab_key: UUID, instance: str, name: str) -> Offer | None:
    return next((o for o in offers(user_id, tab_key) if (o.instance, o.name) == (instance, name)), None)


def propose(user_id: UserId, tab_key: UUID, instance: str, name: str, args: Args, by: str) -> Proposal:
    """Refused unless each argument that names a row names exactly one in the widget's shared state."""
    if (offer := _offer(user_id, tab_key, instance, name)) is None:
        raise NotFound("No widget in this tab offers that action.")
    aimed = offer.aim(args)
    ready = offer.checked(aimed)
    check_state(orjson.dumps(ready))
    return Proposal.objects.create(
        user_id=user_id,
        proposed_by=by,
        tab_key=tab_key,
        widget_type=offer.widget_type,
        instance=instance,
        action=name,
        subject=offer.subject(ready),
        **offer.record(aimed, ready),
    )


def arguments_now(proposal: Proposal, tab_key: UUID) -> Args:
    """What to run it with in this tab. A `Conflict` unless its widget is there, about the same thing."""
    offer = _offer(proposal.user_id, tab_key, proposal.instance, proposal.action)
    if offer is None or offer.widget_type != proposal.widget_type:
        raise Conflict(CLOSED)
    with suppress(Conflict):
        if (args := offer.again(proposal.args, proposal.subject, proposal.description)) is not None:
            return args
    raise Conflict(CHANGED)


def public_reason(proposal: Proposal) -> str:
    """Why it failed, for anyone but its user. A widget's own refusal may quote what is private."""
    return proposal.error if proposal.error in ("", CLOSED, CHANGED, *outcomes.FAULTS.values()) else REFUSED


def move(user_id: UserId, proposal_id: int, before: Status, after: Status, **fields: object) -> bool:
    with transaction.atomic():
        proposal = Proposal.objects.filter(user_id=user_id, pk=proposal_id, status=before)
        if moved := proposal.update(status=after, **fields):
            notify(user_id, TOPIC)
    return bool(moved)


def decide(user_id: UserId, proposal_id: int, approve: bool, here: UUID | None = None) -> bool:
    """False if it is not this user's, or has been decided already.

    It runs `here`, in the tab where the user approved it, or else in the tab that asked."""
    proposal = Proposal.objects.filter(user_id=user_id, pk=proposal_id, status=Status.PROPOSED).first()
    if proposal is None:
        return False
    settle = partial(move, user_id, proposal_id, Status.PROPOSED, decided_at=timezone.now())
    if not approve:
        return settle(Status.DECLINED)
    tab_key = here or proposal.tab_key
    if proposal.runs_in_browser and tab_key != proposal.tab_key:
        raise Refused(NOT_HERE)
    try:
        arguments_now(proposal, tab_key)
    except Conflict as objection:
        # Nothing leads back to a visit that has ended.
        if proposal.runs_in_browser:
            return settle(Status.FAILED, error=outcomes.FAULTS["left"])
        if here:
            raise Refused(NOT_HERE) from None
        return settle(Status.FAILED, error=str(objection))
    return settle(Status.APPROVED, tab_key=tab_key)


@receiver(upkeep.sweep)
def fail_unclaimed(**kwargs: object) -> None:
    shown = WidgetState.objects.live().filter(user=OuterRef("user"), tab__key=OuterRef("tab_key"))
    late = Q(decided_at__lt=timezone.now() - CLAIM_WITHIN)
    lost = Proposal.objects.filter(late | ~Exists(shown), status=Status.APPROVED)
    for user_id, pk in lost.values_list("user_id", "id"):
        move(user_id, pk, Status.APPROVED, Status.FAILED, error=CLOSED)
    outcomes.end_abandoned()


@receiver(upkeep.prune)
def prune(**kwargs: object) -> None:
    Proposal.objects.filter(created_at__lt=timezone.now() - KEPT).delete()


@receiver(upkeep.exporting)
def export(user: User, **kwargs: object) -> dict[str, object]:
    fields = ("created_at", "proposed_by", "description", "action", "args", "status", "error")
    return {"persona-actions.json": list(Proposal.objects.filter(user=user).values(*fields))}
