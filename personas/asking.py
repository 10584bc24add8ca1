"""The one way in for a question, whether from the chat, the API or another protocol."""

import asyncio
from collections.abc import AsyncGenerator
from contextlib import suppress
from typing import Annotated, Any, Literal
from uuid import UUID

from django.db import transaction
from django.utils import timezone
from pydantic import Field

from uistate import presence, workers
from uistate.bundle import UIContext
from uistate.conf import options
from uistate.errors import NotFound, Refused, TooFast, TooLarge
from uistate.hub import hub
from uistate.notices import notify
from uistate.redaction import redact, redact_text
from uistate.schemas import Camel, Text
from uistate.screen import SeenWidget
from uistate.threads import in_thread

from . import inbox, roster
from .models import DEFAULT_ROOM, TOPIC, InboxItem, Message, Persona, Room

ROOM_KEY = r"^[A-Za-z0-9_-]{1,50}$"
RoomKey = Annotated[str, Field(pattern=ROOM_KEY)]


class Tool(Camel):
    """A tool that the asker runs. A model's call to it ends the reply, and is listed in `tool_calls`."""

    name: str = Field(pattern=r"^[A-Za-z0-9_-]{1,64}$")
    description: Text = ""
    parameters: dict[str, Any] = {"type": "object", "properties": {}}


class Step(Camel):
    """A call to one of the asker's tools, with what came of it."""

    id: Text
    name: Text
    args: dict[str, Any]
    result: Text
    failed: bool = False


class Given(Camel):
    """What comes with a question. `ui_context` replaces the tab's bundle, and `widgets` join its own."""

    tab: UUID
    ui_context: UIContext | None = None
    widgets: list[SeenWidget] = []
    tools: list[Tool] = []
    # From a client that keeps the conversation itself. Its history replaces the room's in a prompt.
    instructions: Text = ""
    history: list[tuple[Literal["user", "assistant"], Text]] = []
    steps: list[Step] = []

    def stored(self) -> dict[str, Any]:
        return redact(self.model_dump(mode="json", exclude_defaults=True))


def topic_of(persona: Persona) -> str:
    return f"inbox.{persona.pk}"


def cleaned(text: str) -> str:
    if len(text) > (most := options().MAX_QUESTION_CHARS):
        raise TooLarge(f"A message may have at most {most:,} characters. This one has {len(text):,}.")
    if not text.strip():
        raise Refused("Write a question first.")
    return redact_text(text.strip())


@transaction.atomic
def pose(user_id: Any, author: str, text: str, given: Given, room_key: str, handle: str) -> InboxItem:
    """Store a question, its pending answer and the inbox item that joins them. Wakes no worker."""
    text = cleaned(text)
    unanswered = inbox.waiting().filter(user_id=user_id, kind=InboxItem.Kind.QUESTION)
    if unanswered.count() >= (most := options().MAX_OPEN_QUESTIONS):
        raise TooFast(f"A user may have at most {most} questions waiting for an answer.")
    presence.touch(user_id, given.tab)
    room = Room.objects.get_or_create(user_id=user_id, key=room_key)[0]
    chosen, now = roster.assign(room, text, handle), timezone.now()
    question = room.messages.create(user_id=user_id, author=author[:200], text=text, given=given.stored())
    answer = room.messages.create(
        user_id=user_id,
        question=question,
        persona=chosen.persona,
        author=chosen.persona.name,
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
    )


def wake(persona: Persona, user_id: Any) -> None:
    from .tasks import serve_inbox

    if not persona.outside:
        workers.enqueue(serve_inbox, str(user_id))
    elif persona.account_id:
        notify(persona.account_id, topic_of(persona))


def ask(user: Any, text: str, given: Given, room: str = DEFAULT_ROOM, persona: str = "") -> Message:
    """Return the pending answer, which `follow` can watch. `persona` is a handle."""
    item = pose(user.pk, user.get_username(), text, given, room, persona)
    wake(item.persona, user.pk)
    assert item.answer
    return item.answer


@transaction.atomic
def stop(user_id: Any, answer_id: int) -> None:
    """Keep what has been written so far."""
    inbox.waiting().filter(user_id=user_id, answer_id=answer_id).delete()
    pending = Message.objects.filter(user_id=user_id, pk=answer_id, status=Message.Status.PENDING)
    if pending.update(status=Message.Status.STOPPED, source="none"):
        notify(user_id, TOPIC)


@transaction.atomic
def retry(user_id: Any, answer_id: int) -> None:
    """Answer again in the same message, so that the question still has one answer."""
    ended = Message.objects.filter(user_id=user_id, pk=answer_id, question__isnull=False)
    answer = ended.exclude(status=Message.Status.PENDING).select_for_update(no_key=True).first()
    if answer is None:
        return
    if answer.persona is None or answer.persona not in roster.members(answer.room):
        raise NotFound("That persona is no longer in this room. Ask again.")
    ended.update(status=Message.Status.PENDING, text="", error="", source="", links=[], proposals=[])
    InboxItem.objects.filter(answer=answer).delete()
    _queue(answer, answer.persona, inbox.BASE[InboxItem.Kind.QUESTION])
    wake(answer.persona, user_id)


class Bell(asyncio.Event):
    """Set by the notices of one topic."""

    leased_tab = None

    def __init__(self, topic: str) -> None:
        super().__init__()
        self.topic = topic

    def hear(self, topic: str, notice_id: int) -> None:
        if topic == self.topic:
            self.set()

    async def rung(self, seconds: float) -> None:
        with suppress(TimeoutError):
            await asyncio.wait_for(self.wait(), seconds)
        self.clear()


async def follow(user_id: Any, answer_id: int) -> AsyncGenerator[Message, None]:
    """The answer as it grows, until it is no longer pending. Holds no thread or connection between looks."""
    bell = Bell(TOPIC)
    await hub().join(user_id, bell)
    try:
        while answer := await in_thread(Message.objects.filter(user_id=user_id, pk=answer_id).first):
            yield answer
            if not answer.pending:
                return
            await bell.rung(2)
        raise NotFound("This conversation was cleared.")
    finally:
        hub().leave(user_id, bell)
