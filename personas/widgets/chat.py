from collections.abc import Sequence
from typing import Annotated, Literal

from django.apps import apps
from pydantic import Field

from rag import answers
from samepage_core.redaction import redact_text
from uistate.screen import screen
from widgets import Context, Loaded, Widget, action, proposals

from .. import asking, rooms, roster, tips
from ..lookup import finding
from ..memories import forgetting
from ..models import DEFAULT_ROOM, TOPIC, Memory, Message, Mute, Persona, Room
from . import transcript

PAGE = 30
MOST = 600
LISTED_NOTES = 8

Panel = Literal["", "options", "attach", "inspector"]
Id = Annotated[int, Field(ge=0, lt=2**63)]


class Chat(
    Widget,
    kind="chat",
    icon="message-circle",
    template="samepage/personas/chat.html",
    assets=[
        "samepage/personas/chat.css",
        "samepage/personas/chat.js",
        "samepage/helping/cards.css",
        "samepage/helping/cards.js",
    ],
    watches=[TOPIC, proposals.TOPIC],
    frame=True,
):
    """It shares nothing: personas read the conversation from its own tables."""

    room: asking.RoomKey = DEFAULT_ROOM
    widget_context: Annotated[str, Field(max_length=100)] = ""
    length: int = PAGE
    suggestions: list[str] = []
    panel: Panel = ""
    inspected: int = 0
    note_query: str = ""
    # What the options' Undo brings back.
    forgotten: list[forgetting.Held] = []

    entries: Loaded[list[transcript.Entry]] = []
    has_older: Loaded[bool] = False
    members: Loaded[list[Persona]] = []
    settings: Loaded[Room | None] = None
    attached: Loaded[Sequence[object]] = []
    lists: Loaded[dict[str, Sequence[object]]] = {}

    def load(self, ctx: Context) -> None:
        room = Room.objects.filter(user=ctx.user, key=self.room).first()
        self.settings = room or Room(user=ctx.user)
        self.members = roster.members(room)
        self.attached = list(finding.attached(self.settings).values("key", "title"))
        entries = transcript.entries(ctx.user, room, self.widget_context, self.length + 1)
        self.entries = entries[-self.length :]
        self.has_older = self.length < min(len(entries), MOST)
        self.lists = self._lists(ctx)

    def _lists(self, ctx: Context) -> dict[str, Sequence[object]]:
        if self.panel == "attach":
            notes = finding.notes(ctx.user.pk).filter(title__icontains=self.note_query).order_by("-at")
            return {"notes": list(notes.values("key", "title")[:LISTED_NOTES])}
        if self.panel != "options":
            return {}
        return {
            "personas": roster.enabled(),
            "memories": list(Memory.objects.filter(user=ctx.user).order_by("-id")),
            "mutes": list(Mute.objects.filter(user=ctx.user).order_by("label")),
        }

    def summary(self) -> str:
        return "The chat"

    @property
    def has_notes(self) -> bool:
        return apps.is_installed("widgets.notes")

    @property
    def pending(self) -> int | None:
        return next((entry.message.pk for entry in self.entries if entry.message.pending), None)

    @property
    def offered(self) -> list[str]:
        """The suggestions that were not asked a moment ago."""
        asked = {entry.message.text for entry in self.entries[-6:]}
        return [question for question in self.suggestions if question not in asked]

    @action
    def ask(self, ctx: Context, text: str) -> None:
        assert ctx.tab
        if self.widget_context:
            room = rooms.edit(ctx.user.pk, self.room)
            room.widget_context = self.widget_context
            room.save(update_fields=["widget_context"])
        asking.ask(ctx.user, text, asking.Given(tab=ctx.tab), self.room)

    @action
    def choose_reading(self, ctx: Context, answer: Id, number: Annotated[int, Field(ge=0)]) -> None:
        assert ctx.tab
        offered = Message.objects.get(user=ctx.user, pk=answer).work.get("readings", [])
        for title, query in offered[number : number + 1]:
            asking.ask(ctx.user, title, asking.Given(tab=ctx.tab, reading=query), self.room)

    @action
    def stop(self, ctx: Context, answer: Id) -> None:
        asking.stop(ctx.user.pk, answer)

    @action
    def retry(self, ctx: Context, answer: Id) -> None:
        asking.retry(ctx.user.pk, answer)

    @action
    def decide(self, ctx: Context, proposal: Id, approve: bool) -> None:
        proposals.decide(ctx.user.pk, proposal, approve, here=ctx.tab)

    @action
    def put_away(self, ctx: Context, tip: Id, how: Literal["dismiss", "snooze", "mute"]) -> None:
        ways = {"dismiss": tips.dismiss, "snooze": tips.snooze, "mute": tips.mute}
        ways[how](ctx.user.pk, tip)

    @action
    def unmute(self, ctx: Context, mute: Id) -> None:
        tips.unmute(ctx.user.pk, mute)

    @action
    def forget(self, ctx: Context, memory: Id) -> None:
        self.forgotten += forgetting.delete(ctx.user.pk, [memory])

    @action
    def bring_back(self, ctx: Context, memory: Id) -> None:
        forgetting.restore(ctx.user.pk, [held for held in self.forgotten if held.id == memory])
        self.forgotten = [held for held in self.forgotten if held.id != memory]

    @action
    def settle_forgetting(self, ctx: Context, answer: Id, step: forgetting.Step) -> None:
        forgetting.settle(ctx.user.pk, answer, step)

    @action
    def follow_screen(self, ctx: Context) -> None:
        assert ctx.tab
        self.suggestions = answers.suggest(screen(ctx.user.pk, ctx.tab))

    @action
    def show_older(self, ctx: Context) -> None:
        self.length = min(self.length + PAGE, MOST)

    @action
    def show(self, ctx: Context, panel: Panel = "", reply: Id = 0) -> None:
        self.panel = panel
        self.inspected = reply
        self.note_query = ""
        self.forgotten = []

    @action
    def filter_notes(self, ctx: Context, query: Annotated[str, Field(max_length=200)]) -> None:
        self.note_query = query

    @action
    def attach(self, ctx: Context, note: str, attached: bool = True) -> None:
        rooms.attach(ctx.user.pk, self.room, note, attached)
        self.panel = ""

    @action
    def invite(self, ctx: Context, handle: str, invited: bool) -> None:
        change = rooms.invite if invited else rooms.uninvite
        change(ctx.user.pk, self.room, handle)

    @action
    def configure(
        self,
        ctx: Context,
        pattern: Room.Pattern | None = None,
        rules: Annotated[str, Field(max_length=1000)] | None = None,
        notes_allowed: bool | None = None,
    ) -> None:
        if notes_allowed is not None:
            rooms.allow_notes(ctx.user.pk, self.room, notes_allowed)
        given = {"pattern": pattern, "rules": rules and redact_text(rules)}
        room = Room.objects.filter(pk=rooms.edit(ctx.user.pk, self.room).pk)
        room.update(**{name: value for name, value in given.items() if value is not None})

    @action
    def clear(self, ctx: Context) -> None:
        rooms.clear(ctx.user.pk, self.room)
        self.panel = ""
