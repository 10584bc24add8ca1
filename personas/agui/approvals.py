"""A persona's proposals as interrupts, and `resume` as the user's decisions."""

import asyncio
from contextlib import suppress

from ag_ui.core import Interrupt, ResumeEntry

from samepage_core.database.threads import in_thread, in_users_thread
from samepage_core.errors import NotFound, Refused
from samepage_core.messaging.waiting import listening
from samepage_core.users import UserId
from widgets import proposals
from widgets.models import Proposal

PREFIX = "proposal-"
SCHEMA = {
    "type": "object",
    "properties": {"approved": {"type": "boolean"}},
    "required": ["approved"],
    "additionalProperties": False,
}
UNFINISHED = {"approved": "Approved, not yet run", "running": "Still running"}


def _own(user_id: UserId, ids: list[int]) -> list[Proposal]:
    return list(Proposal.objects.filter(user_id=user_id, pk__in=ids).order_by("pk"))


def interrupts(user_id: UserId, ids: list[int]) -> list[Interrupt]:
    return [
        Interrupt(
            id=f"{PREFIX}{proposal.pk}",
            reason="confirmation",
            message=proposal.wording,
            response_schema=SCHEMA,
            metadata={"widget": proposal.instance, "action": proposal.action, "args": proposal.args},
        )
        for proposal in _own(user_id, ids)
    ]


def _approves(entry: ResumeEntry) -> bool:
    if entry.status == "cancelled":
        return False
    # Nothing else is allowed: a client that sent edited arguments would believe that those had run.
    if entry.payload not in ({"approved": True}, {"approved": False}):
        raise Refused('Answer an interrupt with the payload {"approved": true} or {"approved": false}.')
    return bool(entry.payload and entry.payload["approved"])


def _id(entry: ResumeEntry) -> int:
    number = entry.interrupt_id.removeprefix(PREFIX)
    return int(number) if number.isdecimal() and len(number) < 18 else 0


def _decide(user_id: UserId, entries: list[ResumeEntry]) -> list[int]:
    """All or none. A decision that was made already stands, so a repeated run has no second effect."""
    decisions = {_id(entry): _approves(entry) for entry in entries}
    if len(_own(user_id, list(decisions))) < len(decisions):
        raise NotFound("You have no such interrupt.")
    for proposal_id, approve in decisions.items():
        proposals.decide(user_id, proposal_id, approve)
    return list(decisions)


def _outcome(proposal: Proposal) -> str:
    status = UNFINISHED.get(proposal.status, proposal.status.capitalize())
    return f"{status}: {proposal.wording}. {proposals.public_reason(proposal)}".strip()


async def resume(user_id: UserId, entries: list[ResumeEntry]) -> str:
    """Decide, wait for the user's tab to run what was approved, and say what came of it."""
    ids = await in_users_thread(user_id, lambda: _decide(user_id, entries))
    patience = proposals.CLAIM_WITHIN.total_seconds() + 10
    with suppress(TimeoutError):
        async with listening(user_id, proposals.TOPIC) as bell, asyncio.timeout(patience):
            while any(p.status in UNFINISHED for p in await in_thread(_own, user_id, ids)):
                await bell.rung()
    decided = await in_thread(_own, user_id, ids)
    return "\n\n".join(map(_outcome, decided))
