"""Whether an outside call may be made for a user. Asked just before each one, and never remembered."""

from dataclasses import dataclass
from typing import Any

from ..models import Persona
from .models import Credential


@dataclass(frozen=True)
class ToModel:
    """A question and a screen, sent to a key's provider."""

    credential_id: int


@dataclass(frozen=True)
class KeyTest:
    """A key alone, sent to its provider."""

    credential_id: int


@dataclass(frozen=True)
class ToProgram:
    """An inbox item, sent to an outside persona. Only a question has a room."""

    persona_id: int
    room_id: int | None


def allows(user_id: Any, call: ToModel | KeyTest | ToProgram) -> bool:
    if isinstance(call, ToProgram):
        guest = Persona.objects.filter(pk=call.persona_id, outside=True, enabled=True)
        if call.room_id is None:
            return guest.filter(rooms__user_id=user_id).exists()
        return guest.filter(rooms__user_id=user_id, rooms=call.room_id).exists()

    keys = Credential.objects.filter(user_id=user_id).defer("listed_models").in_bulk()
    if not (key := keys.get(call.credential_id)):
        return False
    wants_a_model = any(other.chosen for other in keys.values())
    if isinstance(call, KeyTest):
        return key.testing or wants_a_model
    # A persona's own model may stand in for the chosen one only if nothing leaves the machine by that.
    stays_here = key.provider.self_hosted and key.provider.on_this_machine
    return key.chosen or (wants_a_model and key.saved and stays_here)
