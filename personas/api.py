import asyncio
from datetime import datetime
from typing import Annotated
from uuid import UUID

from ninja import Path, Query, Router, Status
from pydantic import AfterValidator, BeforeValidator, Field

from rag.tables.clock import zone_named
from samepage_core.errors import NotFound, Unavailable
from samepage_core.messaging import workers
from samepage_core.schemas import Camel, Request, Text
from samepage_core.users import UserId
from uistate.bundle import UIContext

from . import asking, rooms, roster
from .memories import forgetting
from .models import DEFAULT_ROOM, Memory, Message, Persona
from .options import options
from .turns import Source

router = Router(tags=["Personas"], by_alias=True)

RoomPath = Annotated[str, Path(pattern=asking.ROOM_KEY)]


def _known_zone(name: str) -> str:
    if name and not zone_named(name):
        raise ValueError("there is no such time zone")
    return name


class Question(Camel):
    question: Text
    tab: UUID
    ui_context: UIContext | None = Field(None, description="Replaces the bundle derived from the tab.")
    time_zone: Annotated[str, AfterValidator(_known_zone)] = Field("", description="Such as Europe/Oslo.")
    language: Text = Field("", max_length=35, description="Such as en-US, for the spelling of dates.")
    room: asking.RoomKey = DEFAULT_ROOM
    persona: Text = Field("", max_length=30, description="A handle. By default, the room decides.")


class Answer(Camel):
    id: int
    author: str
    text: str = Field(serialization_alias="answer")
    source: Source
    error: str = Field(description="Why a model's answer is missing or cut short.")
    widgets: list[str] = Field(description="The instances that the answer drew on.")
    values: list[bool | int | float | str] = Field(
        description="The result of the query that was run, if any."
    )
    readings: list[str] = Field(description="When unsure, what may have been meant.")
    links: list[dict[str, str]]
    proposals: list[int]


class Said(Camel):
    id: int
    author: str
    text: str
    proactive: bool
    room: Annotated[str, BeforeValidator(str)]
    status: str
    source: str
    question_id: int | None = Field(alias="replyTo")
    created_at: datetime


class Messages(Camel):
    items: list[Said]


class Member(Camel):
    handle: str
    name: str
    bio: str
    outside: bool
    types: list[str] = Field(alias="watches")


class Remembered(Camel):
    id: int
    text: str
    created_at: datetime


async def _ended(user_id: UserId, answer_id: int) -> Message:
    try:
        async with asyncio.timeout(options().REPLY_SECONDS + options().WORKER_TIMEOUT_SECONDS):
            async for answer in asking.follow(user_id, answer_id):
                latest = answer
            return latest
    except TimeoutError:
        raise Unavailable("The answer is not ready. It will appear in your messages.") from None


@router.post("/ask", response=Answer)
async def ask(request: Request, body: Question) -> Answer:
    """Ask about a tab, and wait for the answer."""
    user = request.auth
    given = asking.Given.model_validate(body).model_dump(mode="json")
    text = asking.cleaned(body.question)
    row = await workers.call(
        asking.ask_and_serve, str(user.pk), user.get_username(), text, given, body.room, body.persona
    )
    answer = Message(**row)
    return Answer.model_validate(await _ended(user.pk, answer.pk) if answer.pending else answer)


@router.get("/messages", response=Messages)
def list_messages(
    request: Request,
    limit: Annotated[int, Query(ge=1, le=1000)] = 200,
    before: Annotated[int, Query(ge=1, lt=2**63, description="A message's id.")] = 2**63 - 1,
) -> Messages:
    """From all of your rooms, newest first: questions, answers that have ended and tips that stand."""
    own = Message.objects.shown().filter(user=request.auth, pk__lt=before)
    ended = own.exclude(status=Message.Status.PENDING).select_related("room").defer("given")
    return Messages(items=[Said.model_validate(message) for message in ended.order_by("-id")[:limit]])


@router.get("/personas", response=list[Member])
def list_personas(request: Request) -> list[Persona]:
    return roster.enabled()


@router.put("/rooms/{room}/guests/{handle}", response={204: None})
def invite(request: Request, room: RoomPath, handle: str) -> Status:
    """Let an outside persona into your room. It is sent your screen and conversation when it must answer."""
    rooms.invite(request.auth.pk, room, handle)
    return Status(204, None)


@router.delete("/rooms/{room}/guests/{handle}", response={204: None})
def uninvite(request: Request, room: RoomPath, handle: str) -> Status:
    rooms.uninvite(request.auth.pk, room, handle)
    return Status(204, None)


@router.get("/memories", response=list[Remembered])
def list_memories(request: Request) -> list[Memory]:
    return list(Memory.objects.filter(user=request.auth).order_by("-id"))


@router.delete("/memories/{memory_id}", response={204: None})
def delete_memory(request: Request, memory_id: int) -> Status:
    if not forgetting.delete(request.auth.pk, [memory_id]):
        raise NotFound("You have no memory with this id.")
    return Status(204, None)
