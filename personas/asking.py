"""The one way in for a question, whether from the chat, the API or another protocol."""

from collections.abc import AsyncGenerator
from typing import Annotated

from django.db import transaction
from django.utils import timezone
from django.utils.translation import gettext
from pydantic import Field

from samepage_core.database.threads import in_thread
from samepage_core.errors import NotFound, Refused, TooFast, TooLarge
from samepage_core.messaging import workers
from samepage_core.messaging.notices import notify
from samepage_core.messaging.waiting import listening
from samepage_core.redaction import redact_text
from samepage_core.users import User, UserId
from uistate.store import presence

from . import inbox, memories, roster
from .models import DEFAULT_ROOM, TOPIC, InboxItem, Message, Persona, Room
from .options import options
from .replies import delivery
from .replies.serving import serve, serve_inbox
from .turns import Given, Reply

ROOM_KEY = r"^[A-Za-z0-9_-]{1,50}$"
RoomKey = Annotated[str, Field(pattern=ROOM_KEY)]


def cleaned(text: str) -> str:
    if len(text) > (most := options().MAX_QUESTION_CHARS):
        message = gettext("A message may have at most %(most)s characters. This one has %(length)s.")
        raise TooLarge(message % {"most": f"{most:,}", "length": f"{len(text):,}"})
    if not text.strip():
        raise Refused(gettext("Write a question first."))
    return redact_text(text.strip())


@transaction.atomic
def pose(user_id: UserId, author: str, text: str, given: Given, room_key: str, handle: str) -> InboxItem:
    """Store a question, its pending answer and the inbox item that joins them. Wakes no worker."""
    text = cleaned(text)
    unanswered = inbox.waiting().filter(user_id=user_id, kind=InboxItem.Kind.QUESTION)
    if unanswered.count() >= (most := options().MAX_OPEN_QUESTIONS):
        message = gettext("A user may have at most %(most)s questions waiting for an answer.")
        raise TooFast(message % {"most": most})
    presence.touch(user_id, given.tab)
    room = Room.objects.get_or_create(user_id=user_id, key=room_key)[0]
    question = room.messages.create(user_id=user_id, author=author[:200], text=text, given=given.stored())
    if memories.is_command(question):
        question.withheld = True
        question.save(update_fields=["withheld"])
    chosen, now = roster.assign(room, text, handle, inside=question.withheld), timezone.now()
    answer = room.messages.create(
        user_id=user_id,
        question=question,
        persona=chosen.persona,
        author=chosen.persona.name,
        outside=chosen.persona.outside,
        withheld=question.withheld,
        status=Message.Status.PENDING,
    )
    rank = inbox.priority(InboxItem.Kind.QUESTION, now, room.active_at, chosen.expertise, chosen.mentioned)
    Room.objects.filter(pk=room.pk).update(active_at=now)
    return _queue(answer, chosen.persona, rank)


def _queue(answer: Message, persona: Persona, rank: float) -> InboxItem:
    notify(answer.user_id, TOPIC)
    return persona.inbox.create(
        user_id=answer.user_id,
        kind=InboxItem.Kind.QUESTION,
        key=f"answer:{answer.pk}",
        priority=rank,
        answer=answer,
        outside=answer.outside,
    )


def wake(persona: Persona, user_id: UserId) -> None:
    if not persona.outside:
        workers.enqueue(serve_inbox, str(user_id))
    elif persona.account_id:
        notify(persona.account_id, inbox.TOPIC)


def ask(user: User, text: str, given: Given, room: str = DEFAULT_ROOM, persona: str = "") -> Message:
    """Return the pending answer, which `follow` can watch. `persona` is a handle."""
    item = pose(user.pk, user.get_username(), text, given, room, persona)
    wake(item.persona, user.pk)
    assert item.answer
    return item.answer


@transaction.atomic
def stop(user_id: UserId, answer_id: int) -> None:
    """Keep what has been written so far."""
    inbox.waiting().filter(user_id=user_id, answer_id=answer_id).delete()
    pending = Message.objects.filter(user_id=user_id, pk=answer_id, status=Message.Status.PENDING)
    if pending.update(status=Message.Status.STOPPED, source="none"):
        notify(user_id, TOPIC)


@transaction.atomic
def retry(user_id: UserId, answer_id: int) -> None:
    """Answer again in the same message, so that the question still has one answer."""
    ended = Message.objects.filter(user_id=user_id, pk=answer_id, question__isnull=False)
    answer = ended.exclude(status=Message.Status.PENDING).select_for_update(no_key=True).first()
    if answer is None:
        return
    persona = answer.persona
    if not persona or persona.outside != answer.outside or persona not in roster.members(answer.room):
        raise NotFound(delivery.GONE)
    delivery.write(answer.pk, Message.Status.PENDING, Reply("", "none"))
    InboxItem.objects.filter(answer=answer).delete()
    _queue(answer, persona, inbox.BASE[InboxItem.Kind.QUESTION])
    wake(persona, user_id)


async def follow(user_id: UserId, answer_id: int) -> AsyncGenerator[Message, None]:
    """The answer as it grows, until it is no longer pending. Holds no thread or connection between looks."""
    async with listening(user_id, TOPIC) as bell:
        while answer := await in_thread(Message.objects.filter(user_id=user_id, pk=answer_id).first):
            yield answer
            if not answer.pending:
                return
            await bell.rung()
    raise NotFound("This conversation was cleared.")


@workers.awaitable_task(workers.Queue.REPLIES)
def ask_and_serve(
    user_id: UserId, author: str, text: str, given: object, room: str, handle: str
) -> dict[str, object]:
    """Store and answer in one trip to the worker. A model's answer is still pending afterwards."""
    posed = pose(user_id, author, text, Given.model_validate(given), room, handle)
    if item := inbox.claim(inbox.due().filter(pk=posed.pk)):
        serve(item)
    else:
        wake(posed.persona, user_id)
    return dict(Message.objects.values().get(pk=posed.answer_id or 0))
