"""Deleting memories so that it can be undone. A reply holds what it forgot for as long as it is kept."""

from datetime import datetime
from typing import Literal

from django.db import transaction
from pydantic import BaseModel

from samepage_core.errors import Refused
from samepage_core.messaging.notices import notify
from samepage_core.users import UserId

from .. import withholding
from ..models import TOPIC, Memory, Message
from ..options import options

Step = Literal["forget", "keep", "undo"]


class Held(BaseModel, from_attributes=True):
    id: int
    text: str
    created_at: datetime


class Forgetting(BaseModel):
    status: Literal["", "asked", "forgotten", "kept", "restored"] = ""
    memories: list[Held] = []


def delete(user_id: UserId, ids: list[int]) -> list[Held]:
    """Returns those that were still there."""
    own = Memory.objects.filter(user_id=user_id, pk__in=ids)
    held = [Held.model_validate(memory) for memory in own]
    if held:
        withholding.withhold_all(user_id)
    own.delete()
    notify(user_id, TOPIC)
    return held


def missing(user_id: UserId, held: list[Held]) -> list[Held]:
    """Those that undoing would bring back. Refused if there is no room for them."""
    texts = list(Memory.objects.filter(user_id=user_id).values_list("text", flat=True))
    gone = [memory for memory in held if memory.text not in texts]
    if gone and len(texts) + len(gone) > (most := options().MAX_MEMORIES):
        raise Refused(f"I keep at most {most} memories. Delete some in the chat's options first.")
    return gone


def restore(user_id: UserId, held: list[Held]) -> None:
    memories = [Memory(user_id=user_id, **memory.model_dump()) for memory in missing(user_id, held)]
    Memory.objects.bulk_create(memories, ignore_conflicts=True)
    notify(user_id, TOPIC)


def ask(answer: Message, memories: list[Memory]) -> None:
    asked = Forgetting(status="asked", memories=[Held.model_validate(memory) for memory in memories])
    Message.objects.filter(pk=answer.pk).update(forgetting=asked.model_dump(mode="json"))


@transaction.atomic
def settle(user_id: UserId, answer_id: int, step: Step) -> None:
    """A step that does not follow from where the reply stands does nothing, so a second click is harmless."""
    own = Message.objects.filter(user_id=user_id, pk=answer_id)
    stored = own.select_for_update(no_key=True).values_list("forgetting", flat=True).first()
    state = Forgetting.model_validate(stored or {})
    if (state.status, step) == ("asked", "forget"):
        state = Forgetting(status="forgotten", memories=delete(user_id, [held.id for held in state.memories]))
    elif (state.status, step) == ("asked", "keep"):
        state = Forgetting(status="kept")
    elif (state.status, step) == ("forgotten", "undo"):
        restore(user_id, state.memories)
        state = Forgetting(status="restored")
    else:
        return
    own.update(forgetting=state.model_dump(mode="json"))
    notify(user_id, TOPIC)
