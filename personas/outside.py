"""The socket on which a program is a persona. The inbox is the truth: an item is sent until it is settled."""

import asyncio
import logging
from itertools import accumulate
from typing import Annotated, Literal

import orjson
from channels.generic.websocket import AsyncJsonWebsocketConsumer
from django.db import Error as DatabaseError
from django.db import transaction
from django.db.models import F, QuerySet
from pydantic import Field, ValidationError

from samepage_core.database.threads import in_thread
from samepage_core.errors import Refused, TooFast, TooLarge
from samepage_core.messaging import notices
from samepage_core.messaging.waiting import Bell, listening
from samepage_core.schemas import Camel, Text
from uistate.screen import Screen
from widgets.actions import explain
from widgets.engine import protocol

from . import inbox, tips, withholding
from .models import InboxItem, Persona
from .providers import consent
from .replies import briefing, delivery
from .turns import Reply, Turn

# Unsettled items of each kind on one socket, so that a backlog of changes never holds up a question.
WINDOW = 20
# Clients commonly refuse a frame of 1 MiB, and one that cannot be sent would hold up all the others.
MAX_SCREEN_BYTES = 700_000
TAKEN_BACK = "You erased or took something back while this was waiting, so it was withdrawn."

logger = logging.getLogger(__name__)


class Frame(Camel):
    type: Literal["delta", "reply", "ack"]
    id: Annotated[int, Field(ge=0, lt=2**63)]
    text: Text = Field("", max_length=delivery.MAX_CHARS)


def _items(persona: Persona) -> QuerySet[InboxItem]:
    """Empty once the persona has another account than the one that it was loaded with."""
    own = inbox.waiting().filter(persona=persona, persona__outside=True, persona__account=persona.account_id)
    return own.select_related("user", "persona", "tip", "answer__question", "answer__room")


def _allowed(item: InboxItem) -> bool:
    """An item that may not be sent is ended, so that it neither waits for ever nor fills the window."""
    room_id = item.answer.room_id if item.answer else None
    wanted = item.outside and item.user.is_active and not (item.tip and item.tip.fixed)
    if item.answer and withholding.covers(item.user_id, item.created_at):
        delivery.give_up(item, TAKEN_BACK)
        return False
    if wanted and consent.allows(item.user_id, consent.ToProgram(item.persona_id, room_id)):
        return True
    if item.answer:
        delivery.give_up(item, delivery.GONE)
    else:
        inbox.take(item)
    return False


def end_unsendable(persona: Persona) -> None:
    """For a persona that has just become an outside one, or was switched off."""
    for item in _items(persona).filter(kind=InboxItem.Kind.QUESTION):
        _allowed(item)


def _change(item: InboxItem) -> dict[str, object]:
    """Of a screen that history does not keep, only the problems that a tip still stands for are told."""
    if withholding.may_keep_screen(item.user_id, item.created_at):
        return item.change
    raised = item.tip.problems if item.tip else {}
    keys = {key for key, problem in raised.items() if not problem["fixed"]}
    standing = [problem for problem in item.change["problems"] if problem["key"] in keys]
    error = item.change["error"] if item.tip and item.tip.action else ""
    return item.change | {"summary": "", "problems": standing, "error": error}


def _within_a_frame(screen: Screen) -> dict[str, object]:
    """The largest widgets are left out first, and counted."""
    shown = screen.model_dump(mode="json")
    sizes = sorted((len(orjson.dumps(widget)), place) for place, widget in enumerate(shown["widgets"]))
    totals = accumulate(size for size, _ in sizes)
    kept = sorted(place for (_, place), total in zip(sizes, totals, strict=True) if total <= MAX_SCREEN_BYTES)
    return shown | {"widgets": [shown["widgets"][place] for place in kept], "leftOut": len(sizes) - len(kept)}


def _described(item: InboxItem) -> dict[str, object]:
    frame: dict[str, object] = {
        "type": "item",
        "id": item.pk,
        "kind": item.kind,
        "priority": item.priority,
        "user": str(item.user_id),
    }
    if not item.answer:
        return frame | {"change": _change(item)}
    turn = Turn(item)
    prompt = briefing.prompt_of(turn, briefing.lines_for(turn), model=f"@{item.persona.handle}")
    delivery.record(turn, prompt)
    context = {"screen": _within_a_frame(turn.screen), "prompt": prompt.turns}
    return frame | {
        "room": turn.room.key,
        "author": turn.question.author,
        "text": turn.text,
        "context": context,
    }


def _unsent(persona: Persona, sent: set[int]) -> tuple[set[int], dict[int, dict[str, object]]]:
    """Which of `sent` are still open, and the frames to send next by their item's id."""
    ranked = _items(persona).order_by("-priority", "id")
    still_open = dict(ranked.filter(pk__in=sent).values_list("id", "kind"))
    unsent = ranked.exclude(pk__in=sent).values_list("id", flat=True)
    room = {kind: WINDOW - [*still_open.values()].count(kind) for kind in InboxItem.Kind}
    fresh = [pk for kind, most in room.items() for pk in unsent.filter(kind=kind)[:most]]
    # A change that is sent gives up its key, or acknowledging it would also drop the one that replaced it.
    InboxItem.objects.filter(pk__in=fresh, kind=InboxItem.Kind.CHANGE).update(key=F("id"))
    return set(still_open), {
        item.pk: _described(item) for item in ranked.filter(pk__in=fresh) if _allowed(item)
    }


@transaction.atomic
def _settle(persona: Persona, frame: Frame, text: str) -> None:
    item = _items(persona).filter(pk=frame.id).first()
    if not item or not _allowed(item):
        return
    if frame.type == "delta":
        delivery.show(item, text)
    elif item.answer:
        reply = Reply(text, "model") if text.strip() else Reply("I have no answer.", "none")
        delivery.finish(Turn(item), reply)
    elif inbox.take(item) and item.tip and text.strip():
        tips.post(item.tip, item.persona, delivery.storable(text), "model")


class PersonaConsumer(AsyncJsonWebsocketConsumer):
    feeding: asyncio.Task[None] | None = None
    bell: Bell | None = None

    @classmethod
    async def encode_json(cls, content: object) -> str:
        return orjson.dumps(content).decode()

    async def connect(self) -> None:
        await self.accept()
        if not self.scope["user"].is_authenticated or not (persona := await self.own_persona()):
            return await self.close(protocol.SIGNED_OUT, "This is not the token of an outside persona.")
        self.persona = persona
        self.drafts: dict[int, str] = {}
        self.feeding = asyncio.create_task(self.feed())

    async def own_persona(self) -> Persona | None:
        own = Persona.objects.filter(account=self.scope["user"].pk, outside=True, enabled=True)
        return await in_thread(own.first)

    async def disconnect(self, code: int) -> None:
        if self.feeding:
            self.feeding.cancel()

    async def feed(self) -> None:
        try:
            async with listening(self.scope["user"].pk, notices.ACCESS, inbox.TOPIC) as self.bell:
                while await self.scope["still_allowed"]() and await self.own_persona() == self.persona:
                    await self.send_unsent()
                    await self.bell.rung()
            await self.close(protocol.SIGNED_OUT, "The token was revoked, or is no longer this persona's.")
        except TooFast as refusal:
            await self.close(protocol.REFUSED, str(refusal))
        except Exception:
            logger.exception("The inbox of @%s could not be sent", self.persona.handle)
            await self.close(protocol.TRY_AGAIN)

    async def send_unsent(self) -> None:
        still_open, frames = await in_thread(_unsent, self.persona, set(self.drafts))
        self.drafts = {pk: text for pk, text in self.drafts.items() if pk in still_open}
        for pk, frame in frames.items():
            self.drafts[pk] = ""
            await self.send_json(frame)

    async def receive(self, text_data: str | None = None, bytes_data: bytes | None = None) -> None:
        if not self.feeding or self.feeding.done():
            return
        try:
            protocol.count_message(self.scope["user"].pk)
            await self.handle(Frame.model_validate_json(text_data or bytes_data or ""))
        except ValidationError as error:
            await self.send_json({"type": "error", "error": explain(error)})
        except Refused as refusal:
            await self.send_json({"type": "error", "error": str(refusal)})
        except DatabaseError:
            await self.close(protocol.TRY_AGAIN)

    async def handle(self, frame: Frame) -> None:
        text = frame.text if frame.type == "reply" else self.drafts.get(frame.id, "") + frame.text
        if len(text) > delivery.MAX_CHARS:
            raise TooLarge(f"A reply may have at most {delivery.MAX_CHARS:,} characters.")
        if frame.id in self.drafts:
            self.drafts[frame.id] = text
        await in_thread(_settle, self.persona, frame, text)
        if frame.type != "delta":
            await self.send_json({"type": "settled", "id": frame.id})
            if self.bell:
                self.bell.ring()
