"""Whether an outside call may be made for a user. Asked just before each one, and never remembered."""

from dataclasses import dataclass

from django.db.models import Q

from samepage_core.users import UserId

from ..models import Persona
from .models import Credential


@dataclass(frozen=True)
class ToModel:
    """A question and a screen, sent to a key's provider."""

    credential_id: int
    picked_model: str


@dataclass(frozen=True)
class KeyTest:
    """A key alone, sent to its provider."""

    credential_id: int


@dataclass(frozen=True)
class ToProgram:
    """An inbox item, sent to an outside persona. Only a question has a room."""

    persona_id: int
    room_id: int | None


def allows(user_id: UserId, call: ToModel | KeyTest | ToProgram) -> bool:
    if isinstance(call, ToProgram):
        guest = Persona.objects.filter(pk=call.persona_id, outside=True, enabled=True)
        if call.room_id is None:
            return guest.filter(rooms__user_id=user_id).exists()
        return guest.filter(rooms__user_id=user_id, rooms=call.room_id).exists()

    keys = Credential.objects.filter(user_id=user_id)
    if isinstance(call, KeyTest):
        return keys.filter(Q(pk=call.credential_id, testing=True) | Q(chosen=True)).exists()
    # Even a server on this machine must be the chosen one, since it may pass prompts on.
    return keys.filter(pk=call.credential_id, chosen=True, picked_model=call.picked_model).exists()
