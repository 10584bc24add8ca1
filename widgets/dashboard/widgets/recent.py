from datetime import datetime

from pydantic import BaseModel

from widgets import Context, Loaded, Shared, Widget, action

from .. import recent
from ..layout import queries
from ..models import Visit
from ..navigator.palette import ICONS

SHOWN = 10


class Opened(BaseModel):
    title: str
    type: str
    opened_at: datetime


class Recent(
    Widget,
    kind="recent",
    icon="history",
    template="samepage/dashboard/recent.html",
    assets=["samepage/dashboard/dashboard.css", "samepage/dashboard/dashboard.js"],
    watches=[recent.TOPIC, "history"],
):
    last_opened_item: Shared[str] = ""
    recently_opened_items: Shared[list[Opened]] = []
    rows: Loaded[list[tuple[Visit, str]]] = []

    def load(self, ctx: Context) -> None:
        # Coming here to look would otherwise always be the latest thing opened.
        here = ctx.once(queries.keys_of_places, ctx.user, self.declared.kind).get(ctx.instance, ())
        visits = [v for v in ctx.once(queries.visits, ctx.user, SHOWN + 2) if v.key not in here][:SHOWN]
        self.rows = [(visit, ICONS.get(visit.type, "")) for visit in visits]
        self.recently_opened_items = [
            Opened(title=visit.title, type=visit.type, opened_at=visit.at.replace(microsecond=0))
            for visit in visits
        ]
        self.last_opened_item = visits[0].title if visits else ""

    def summary(self) -> str:
        if not self.recently_opened_items:
            return "Recent: nothing opened yet"
        last, *earlier = (f"the {item.type} “{item.title}”" for item in self.recently_opened_items[:5])
        return f"Recent: last opened {last}" + (f"; before that {', '.join(earlier)}" if earlier else "")

    @action
    def reopen(self, ctx: Context, visit: str) -> None:
        """For links to other sites. Pages of this one record their own visits."""
        recent.reopened(ctx.user, visit)

    @action
    def clear(self, ctx: Context) -> None:
        recent.clear(ctx.user.pk)
