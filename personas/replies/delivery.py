"""Writing a reply into its message: piece by piece, then once and for all."""

import re
from collections.abc import Sequence

from django.db import transaction

from samepage_core.errors import Refused
from samepage_core.messaging.notices import notify
from samepage_core.redaction import redact_text
from samepage_core.schemas import scrubbed
from widgets import proposals

from .. import inbox, withholding
from ..models import TOPIC, InboxItem, Message, Prompt
from ..turns import Reply, Turn

MAX_CHARS = 20_000
FAULT = "Something went wrong on the server."
GONE = "That persona is no longer in this room. Ask again."
# Matched on reversed text. Half of a key would not be recognised as one, so an unfinished word is held back.
_UNFINISHED = re.compile(r"[!-~]*")


def storable(text: str) -> str:
    return redact_text(scrubbed(text))[:MAX_CHARS]


@transaction.atomic
def show(item: InboxItem, text: str) -> bool:
    """Show the reply so far and renew the lease. False if the item is no longer this caller's."""
    if not inbox.renew(item):
        return False
    finished_words = _UNFINISHED.sub("", text[::-1], count=1)[::-1]
    text = storable(finished_words)
    if Message.objects.filter(item=item).exclude(text=text).update(text=text, source="model"):
        notify(item.user_id, TOPIC)
    return True


@transaction.atomic
def record(turn: Turn, prompt: Prompt) -> bool:
    """Keep a prompt before it is sent, so that a reply that is stopped has one too. False if it was."""
    held = inbox.renew(turn.item)
    if held and withholding.may_keep_screen(turn.user_id, turn.began):
        prompt.save()
    return held


def write(answer_id: int, status: Message.Status, reply: Reply, proposed: Sequence[int] = ()) -> None:
    """All of the answer at once, so that nothing is left of an earlier attempt."""
    Message.objects.filter(pk=answer_id).update(
        status=status,
        text=storable(reply.text),
        source=reply.source,
        error=reply.error,
        widgets=reply.widgets,
        links=reply.links,
        proposals=list(proposed),
        values=reply.values,
        work=reply.work,
        tool_calls=reply.tool_calls,
    )


def _propose(turn: Turn, reply: Reply) -> list[int]:
    made = []
    for call in reply.calls:
        try:
            proposal = proposals.propose(
                turn.user_id, turn.given.tab, call.instance, call.action, call.args, turn.persona.name
            )
            made.append(proposal.pk)
        except Refused as refusal:
            reply.error = str(refusal)
    return made


@transaction.atomic
def finish(turn: Turn, reply: Reply) -> None:
    if not inbox.take(turn.item):
        return
    if reply.effect:
        reply.effect()
    reply.tool_calls = [turn.dated(call) for call in reply.tool_calls]
    write(turn.answer.pk, Message.Status.DONE, reply, _propose(turn, reply))
    inbox.discard(inbox.changes(turn.persona, turn.user_id))
    notify(turn.user_id, TOPIC)


@transaction.atomic
def give_up(item: InboxItem, reason: str) -> None:
    """The question still gets its one answer, and the item stays for a retry."""
    if inbox.held(item).update(failure=reason[:300]) and item.answer_id:
        write(item.answer_id, Message.Status.DONE, Reply("I couldn't answer that.", "none", error=reason))
        notify(item.user_id, TOPIC)
