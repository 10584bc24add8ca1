"""A room's messages, ready for the template."""

from dataclasses import dataclass
from functools import lru_cache

from django.db.models import Exists, OuterRef, Q
from django.utils.safestring import SafeString
from django.utils.translation import gettext_lazy as _

from samepage_core.users import User
from widgets import markdown
from widgets.models import Proposal

from ..models import Message, Prompt, Room

SOURCES = {
    "uiContext": _("From your screen"),
    "uiState": _("From your tabs"),
    "chatContext": _("From our conversation"),
    "app": _("From the app"),
}

# The whole transcript is drawn again for each piece of a streamed reply.
_rendered = lru_cache(maxsize=256)(markdown.render)


@dataclass(frozen=True)
class Entry:
    message: Message
    proposals: list[Proposal]

    @property
    def html(self) -> SafeString | None:
        """Only a model writes Markdown. Other replies quote the screen, whose text stays text."""
        return _rendered(self.message.text) if self.message.source == "model" else None

    @property
    def bars(self) -> list[tuple[str, str, int]]:
        """Each group's name, amount and length, in hundredths of the longest."""
        groups = self.message.work.get("bars", [])
        longest = max((abs(amount) for _, amount in groups), default=0) or 1
        return [(name, f"{amount:.10g}", round(100 * abs(amount) / longest)) for name, amount in groups]

    @property
    def source(self) -> str:
        return str(SOURCES.get(self.message.source, ""))


def entries(user: User, room: Room | None, widget_context: str, limit: int) -> list[Entry]:
    """Oldest first. A room about one type of widget also shows the tips about that type."""
    # By the room alone where that will do: its index then gives the last few without reading the rest.
    here = Q(room=room)
    if widget_context:
        here = Q(here | Q(tip__widget_type=widget_context), user=user)
    own = Message.objects.shown().filter(here).select_related("persona", "tip").defer("given")
    messages = list(
        own.annotate(inspectable=Exists(Prompt.objects.filter(pk=OuterRef("pk")))).order_by("-id")[:limit]
    )
    proposals = Proposal.objects.filter(user=user).in_bulk([pk for m in messages for pk in m.proposals])
    return [Entry(m, [proposals[pk] for pk in m.proposals if pk in proposals]) for m in reversed(messages)]
