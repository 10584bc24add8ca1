from typing import Annotated, Literal

from django.db.models import Q
from pydantic import Field

from rag.prompt.screen import ui_section
from rag.prompt.text import count_tokens
from uistate import history
from uistate.screen import other_screens, screen
from widgets import Context, Loaded, Widget, action

from ..models import TOPIC, Prompt
from .chat import Id

PAGE = 40
MOST = 400
REPLIES = 20

View = Literal["live", "prompt", "history"]


class Inspector(
    Widget,
    kind="inspector",
    label="Inspector",
    icon="scan-eye",
    template="samepage/personas/inspector.html",
    assets=["samepage/personas/inspector.css"],
    watches=[TOPIC, history.TOPIC],
    not_record=["view", "reply"],
):
    """It shares nothing, or it would be looking at itself."""

    view: View = "live"
    reply: int = 0
    query: str = ""
    length: int = PAGE

    shown: Loaded[dict[str, object]] = {}

    def load(self, ctx: Context) -> None:
        views = {"live": self._live, "prompt": self._prompt, "history": self._history}
        self.shown = views[self.view](ctx)

    def _live(self, ctx: Context) -> dict[str, object]:
        if not ctx.tab:
            return {}
        seen = screen(ctx.user.pk, ctx.tab)
        section = ui_section(seen, other_screens(ctx.user.pk, ctx.tab))
        return {
            "section": section,
            "tokens": count_tokens(section),
            "bundle": seen.ui_context and seen.ui_context.model_dump_json(indent=2),
            "widgets": [(w, w.model_dump_json(indent=2, include={"state"})) for w in seen.widgets if w.state],
        }

    def _prompt(self, ctx: Context) -> dict[str, object]:
        own = Prompt.objects.filter(message__user=ctx.user).order_by("-pk")
        replies = list(own.values_list("pk", "message__question__text")[:REPLIES])
        picked = own.filter(pk=self.reply) if self.reply else own
        return {"replies": replies, "prompt": picked.select_related("message__question").first()}

    def _history(self, ctx: Context) -> dict[str, object]:
        entries = history.timeline(ctx.user.pk).exclude(widget_type__in=["chat", "inspector"])
        for word in self.query.split()[:8]:
            fields = ("label", "summary", "problems", "action", "error")
            entries = entries.filter(Q(*[(f"{f}__icontains", word) for f in fields], _connector=Q.OR))
        found = list(entries[: self.length + 1])
        return {
            "entries": found[: self.length],
            "more": self.length < min(len(found), MOST),
            "paused": history.is_paused(ctx.user.pk),
        }

    def summary(self) -> str:
        return "Inspector: shows what personas see"

    @action
    def show(self, ctx: Context, view: View) -> None:
        self.view = view

    @action
    def follow_screen(self, ctx: Context) -> None:
        """Taking `ctx` is what loads the view again."""

    @action
    def pick(self, ctx: Context, reply: Id) -> None:
        self.reply = reply

    @action
    def search(self, ctx: Context, query: Annotated[str, Field(max_length=200)]) -> None:
        self.query, self.length = query, PAGE

    @action
    def show_more(self, ctx: Context) -> None:
        self.length = min(self.length + PAGE, MOST)

    @action
    def pause(self, ctx: Context, paused: bool) -> None:
        history.set_paused(ctx.user.pk, paused)

    @action
    def erase(self, ctx: Context) -> None:
        history.erase(ctx.user.pk)
