"""What a user decides about a room: who is in it, what they may read, and what is kept."""

from django.db import transaction
from django.dispatch import receiver
from django.utils.translation import gettext

from rag import passages
from samepage_core.errors import NotFound, Refused
from samepage_core.messaging.notices import notify
from samepage_core.users import UserId

from . import asking, withholding
from .lookup import finding
from .models import TOPIC, InboxItem, Persona, Room, Tip

MAX_ATTACHED = 5


def edit(user_id: UserId, key: str) -> Room:
    """The room, locked until the transaction ends. Open chats reload then."""
    notify(user_id, TOPIC)
    return Room.objects.select_for_update(no_key=True).get_or_create(user_id=user_id, key=key)[0]


@transaction.atomic
def invite(user_id: UserId, key: str, handle: str) -> None:
    if not (persona := Persona.objects.filter(handle=handle, outside=True, enabled=True).first()):
        raise NotFound(gettext("No outside persona has that handle."))
    edit(user_id, key).guests.add(persona)


@transaction.atomic
def uninvite(user_id: UserId, key: str, handle: str) -> None:
    room = edit(user_id, key)
    guests = list(room.guests.filter(handle=handle))
    items = InboxItem.objects.filter(user_id=user_id, persona__in=guests)
    for answer_id in items.filter(answer__room=room).values_list("answer_id", flat=True):
        asking.stop(user_id, answer_id)
    items.filter(answer=None).delete()
    room.guests.remove(*guests)


@transaction.atomic
def attach(user_id: UserId, key: str, note: str, attached: bool) -> None:
    room = edit(user_id, key)
    if note in room.attached and not (attached or room.notes_allowed):
        withholding.withhold_all(user_id)
    room.attached = list(finding.attached(room).exclude(key=note).values_list("key", flat=True))
    if attached:
        if not finding.notes(user_id).filter(key=note).exists():
            raise NotFound(gettext("That note no longer exists."))
        if len(room.attached) >= MAX_ATTACHED:
            message = gettext("At most %(most)s notes can be attached. Remove one first.")
            raise Refused(message % {"most": MAX_ATTACHED})
        room.attached.append(note)
    room.save(update_fields=["attached"])


@receiver(passages.deleted)
def take_back_notes(source: str, owned_keys: set[tuple[UserId, str]], **kwargs: object) -> None:
    """A reply may have quoted a deleted note. Restoring the note does not attach it again."""
    if source != passages.NOTES:
        return
    readers = set()
    # All are locked, so that none attaches a note whose deletion has yet to commit.
    rooms = Room.objects.filter(user_id__in={user_id for user_id, _ in owned_keys})
    for room in rooms.select_for_update(no_key=True).order_by("pk"):
        kept = [key for key in room.attached if (room.user_id, key) not in owned_keys]
        if room.notes_allowed or kept != room.attached:
            readers.add(room.user_id)
            room.attached = kept
            room.save(update_fields=["attached"])
    for user_id in readers:
        withholding.withhold_all(user_id)
        notify(user_id, TOPIC)


@transaction.atomic
def allow_notes(user_id: UserId, key: str, allowed: bool) -> None:
    room = edit(user_id, key)
    if room.notes_allowed and not allowed:
        withholding.withhold_all(user_id)
    room.notes_allowed = allowed
    room.save(update_fields=["notes_allowed"])


@transaction.atomic
def clear(user_id: UserId, key: str) -> None:
    """Delete the conversation with its prompts. Its tips count as dismissed."""
    room = edit(user_id, key)
    Tip.objects.filter(messages__room=room).update(dismissed=True)
    room.messages.only("id").delete()
