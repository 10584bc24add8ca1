"""One question as its persona sees it, and the reply that it gives."""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, Literal

from django.db.models import QuerySet

from uistate.screen import Screen, other_screens, screen
from widgets.proposals import Offer, offers

from . import roster
from .asking import Given
from .models import InboxItem, Message, Prompt

Source = Literal["uiContext", "uiState", "chatContext", "app", "model", "none"]


@dataclass(frozen=True)
class Call:
    """An action to propose."""

    instance: str
    action: str
    args: dict[str, Any]


@dataclass
class Reply:
    text: str
    source: Source
    widgets: list[str] = field(default_factory=list)
    links: list[dict[str, str]] = field(default_factory=list)
    calls: list[Call] = field(default_factory=list)
    tool_calls: list[dict[str, Any]] = field(default_factory=list)
    error: str = ""
    prompt: Prompt | None = None
    # Runs in the transaction that stores the reply, and so once.
    effect: Callable[[], object] | None = None


class Turn:
    def __init__(self, item: InboxItem) -> None:
        assert item.answer and item.answer.question
        self.item, self.persona, self.user_id = item, item.persona, item.user_id
        self.answer, self.question, self.room = item.answer, item.answer.question, item.answer.room
        self.given = Given.model_validate(self.question.given)
        self.text = roster.without_mentions(self.question.text, self.persona.handle) or "Hello"

    @cached_property
    def screen(self) -> Screen:
        seen = screen(self.user_id, self.given.tab)
        seen.widgets = [
            widget for widget in seen.widgets if widget.widget_type != "chat"
        ] + self.given.widgets
        seen.ui_context = self.given.ui_context or seen.ui_context
        return seen

    @cached_property
    def others(self) -> list[Screen]:
        return other_screens(self.user_id, self.given.tab)

    @cached_property
    def offers(self) -> list[Offer]:
        return offers(self.user_id, self.given.tab)

    @property
    def earlier(self) -> QuerySet[Message]:
        """The room's messages before the question, newest first."""
        return self.room.messages.shown().filter(pk__lt=self.question.pk).exclude(text="").order_by("-id")
