from widgets import Context, Loaded, Widget, action

from .. import asking
from ..models import DEFAULT_ROOM, TOPIC, Message


class Chat(
    Widget,
    kind="chat",
    icon="message-circle",
    template="samepage/personas/chat.html",
    frame=True,
    watches=[TOPIC],
    assets=["samepage/personas/chat.css"],
):
    room: asking.RoomKey = DEFAULT_ROOM
    messages: Loaded[list[Message]] = []

    def load(self, ctx: Context) -> None:
        own = Message.objects.shown().filter(user=ctx.user, room__key=self.room)
        self.messages = list(own.order_by("-id")[:30])[::-1]

    @action
    def ask(self, ctx: Context, text: str) -> None:
        asking.ask(ctx.user, text, asking.Given(tab=ctx.tab), self.room)
