"""One question as its persona sees it, and the reply that it gives."""

import re
from collections.abc import Callable
from dataclasses import dataclass, field
from datetime import UTC, datetime, timedelta
from functools import cached_property
from typing import Annotated, Literal
from uuid import UUID

from django.db.models import Q, QuerySet
from django.utils import timezone
from pydantic import AfterValidator, Field, JsonValue

from rag.tables.queries import Query, Value
from samepage_core.redaction import redact, redact_result
from samepage_core.schemas import Camel, Text
from uistate.bundle import UIContext
from uistate.screen import Screen, SeenWidget, other_screens, screen
from widgets.proposals import Offer, offers

from . import roster, withholding
from .models import InboxItem, Message, Room

# After this, a "yes" or an "and for Bob?" is more likely about something else.
FOLLOWS_WITHIN = timedelta(minutes=30)
_DATED = re.compile(r"(.*)-at-(\d{16})")

Source = Literal["uiContext", "uiState", "chatContext", "app", "model", "none"]
JsonObject = dict[str, JsonValue]


class Tool(Camel):
    """A tool that the asker runs. A model's call to it ends the reply, and is listed in `tool_calls`."""

    name: str = Field(pattern=r"^[A-Za-z0-9_-]{1,64}$")
    description: Text = ""
    parameters: JsonObject = {"type": "object", "properties": {}}


class Step(Camel):
    """A call to one of the asker's tools, with what came of it."""

    id: Text
    name: Text
    args: JsonObject
    result: Annotated[Text, AfterValidator(redact_result)]
    failed: bool = False

    @property
    def call_id(self) -> str:
        """As the model wrote it."""
        dated = _DATED.fullmatch(self.id)
        return dated[1] if dated else self.id

    @property
    def began(self) -> datetime:
        """When the reply that made the call began. Without a date, it may be older than anything."""
        dated = _DATED.fullmatch(self.id)
        return datetime.fromtimestamp(int(dated[2]) / 1e6 if dated else 0, UTC)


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
    # In place of the tab's own.
    time_zone: Text = ""
    language: Text = ""
    # One of the readings that an earlier answer offered.
    reading: Query | None = None

    def stored(self) -> JsonObject:
        return redact(self.model_dump(mode="json", exclude_defaults=True))


@dataclass(frozen=True)
class Call:
    """An action to propose."""

    instance: str
    action: str
    args: dict[str, object]


@dataclass
class Reply:
    text: str
    source: Source
    widgets: list[str] = field(default_factory=list)
    links: list[dict[str, str]] = field(default_factory=list)
    calls: list[Call] = field(default_factory=list)
    tool_calls: list[dict[str, object]] = field(default_factory=list)
    values: list[Value] = field(default_factory=list)
    work: dict[str, object] = field(default_factory=dict)
    error: str = ""
    # Runs in the transaction that stores the reply, and so once.
    effect: Callable[[], object] | None = None


def answer_before(question: Message) -> Message | None:
    """The reply that a message follows. A room is shared by tabs, so it must have been to the same one."""
    recent = Message.objects.filter(
        room=question.room_id, pk__lt=question.pk, created_at__gt=question.created_at - FOLLOWS_WITHIN
    )
    return recent.filter(question__given__tab=question.given["tab"]).order_by("-id").first()


class Turn:
    def __init__(self, item: InboxItem) -> None:
        assert item.answer and item.answer.question
        self.item, self.persona, self.user_id = item, item.persona, item.user_id
        self.answer, self.question, self.room = item.answer, item.answer.question, item.answer.room
        self.given = Given.model_validate(self.question.given)
        # A reply that goes on after the asker's tools still holds what it was told before them.
        self.began = min([timezone.now(), *(step.began for step in self.given.steps)])
        # The keys of the notes whose text it was told.
        self.notes_read: set[str] = set()
        self.text = roster.without_mentions(self.question.text, self.persona.handle) or "Hello"

    def dated(self, call: dict[str, object]) -> dict[str, object]:
        """The asker keeps its calls, and their ids are all that is sure to come back with the results."""
        return call | {"id": f"{call['id']}-at-{self.began.timestamp() * 1e6:.0f}"}

    def room_now(self) -> Room:
        """What a room allows is read anew for each use."""
        return Room.objects.filter(pk=self.room.pk).first() or Room(user_id=self.user_id)

    @cached_property
    def screen(self) -> Screen:
        seen = screen(self.user_id, self.given.tab)
        own = [widget for widget in seen.widgets if widget.widget_type != "chat"]
        seen.widgets = own + self.given.widgets
        seen.ui_context = self.given.ui_context or seen.ui_context
        seen.time_zone = self.given.time_zone or seen.time_zone
        seen.language = self.given.language or seen.language
        return seen

    @cached_property
    def others(self) -> list[Screen]:
        return [] if self.persona.outside else other_screens(self.user_id, self.given.tab)

    @cached_property
    def offers(self) -> list[Offer]:
        return offers(self.user_id, self.given.tab)

    @property
    def earlier(self) -> QuerySet[Message]:
        """The room's messages before the question that its persona may read, newest first."""
        readable = self.room.messages.shown().filter(pk__lt=self.question.pk, withheld=False)
        if cutoff := withholding.cutoff(self.user_id):
            readable = readable.filter(created_at__gt=cutoff)
        if self.persona.outside:
            # What was said inside the site may repeat a memory, another tab or history.
            own = self.room.messages.filter(persona=self.persona, outside=True)
            readable = readable.filter(Q(pk__in=own) | Q(answer__in=own))
        return readable.exclude(text="").order_by("-id")

    @cached_property
    def last_answer(self) -> Message | None:
        """The previous answer, if personas may read it."""
        last = self.previous_answer
        return last if last and not withholding.covers(self.user_id, last.created_at) else None

    @cached_property
    def previous_answer(self) -> Message | None:
        return answer_before(self.question)
