from typing import Annotated

from django.urls import reverse
from pydantic import BaseModel, Field

from widgets import Context, Loaded, NotFound, Shared, Widget, action
from widgets.toolkit import bundle

from .. import models, recent
from ..layout import queries, writes
from ..models import MAX_ROWS, Placement, Width
from ..navigator.picking import pick


class Card(BaseModel):
    title: str
    width: str
    collapsed: bool


class Dashboard(
    Widget,
    kind="dashboard",
    icon="layout-dashboard",
    template="samepage/dashboard/dashboard.html",
    assets=["samepage/dashboard/dashboard.css", "samepage/dashboard/dashboard.js"],
    watches=[writes.TOPIC],
    frame=True,
    not_record=["drawer_id"],
):
    entry_id: Shared[int] = 0
    name: Shared[str] = ""
    widgets: Shared[list[Card]] = []
    drawer_id: Shared[str] = ""
    drawer_title: Shared[str] = ""
    just_removed: str = ""
    announcement: Loaded[str] = ""
    placements: Loaded[list[Placement]] = []
    offers: Loaded[list[Placement]] = []
    removed: Loaded[list[Placement]] = []
    drawer: Loaded[Placement | None] = None
    widths: Loaded[list[Width]] = list(Width)
    heights: Loaded[list[int]] = list(range(1, MAX_ROWS + 1))

    def load(self, ctx: Context) -> None:
        row = models.Dashboard.objects.filter(user=ctx.user, pk=self.entry_id).first()
        self.name = row.name if row else ""
        self.placements = list(row.cards) if row else []
        self.removed = queries.removed(ctx.user) if row else []
        self.offers = queries.addable(row) if row else []
        self.widgets = [Card.model_validate(placed, from_attributes=True) for placed in self.placements]
        self.drawer = queries.drawer(ctx.user, row, self.drawer_id) if row else None
        self.drawer_id = self.drawer.instance if self.drawer else ""
        self.drawer_title = self.drawer.title if self.drawer else ""

    def summary(self) -> str:
        if not self.name:
            return "This dashboard has been deleted"
        titles = [f"{card.title} (collapsed)" if card.collapsed else card.title for card in self.widgets]
        drawer = f"shows {self.drawer_title}" if self.drawer_id else "is closed"
        contents = ", ".join(titles) or "no widgets"
        return f"Dashboard “{self.name}” with {contents}. The drawer on the right {drawer}"

    def layout(self) -> bundle.DashboardLayout:
        drawer = bundle.Drawer(panel_id=self.drawer_id, title=self.drawer_title) if self.drawer_id else None
        return bundle.DashboardLayout(entry_id=str(self.entry_id), entry_name=self.name, open_drawer=drawer)

    @property
    def undoable(self) -> Placement | None:
        own = (placed for placed in self.removed if placed.dashboard_id == self.entry_id)
        return next((placed for placed in own if placed.instance == self.just_removed), None)

    def _row(self, ctx: Context) -> models.Dashboard:
        return models.Dashboard.objects.get(user=ctx.user, pk=self.entry_id)

    @action
    def rename(self, ctx: Context, name: str) -> None:
        writes.rename(ctx.user, self.entry_id, name)
        ctx.emit("done")

    @action
    def delete(self, ctx: Context) -> None:
        writes.delete(ctx.user, self.entry_id)
        ctx.navigate(reverse("samepage:home"))

    @action
    def add(self, ctx: Context, kind: str) -> None:
        ctx.emit("done", focus=f"open-{writes.add(ctx.user, self.entry_id, kind).instance}")

    @action
    def remove(self, ctx: Context, instance: str) -> None:
        if instance == self.drawer_id:
            self.close_drawer(ctx)
        writes.remove(ctx.user, instance)
        self.just_removed = instance
        ctx.emit("done", focus=f"{ctx.instance}-undo")

    @action
    def restore(self, ctx: Context, instance: str) -> None:
        writes.put_back(ctx.user, self.entry_id, instance)
        self.just_removed = ""
        ctx.emit("done", focus=f"open-{instance}")

    @action
    def dismiss(self, ctx: Context) -> None:
        self.just_removed = ""
        ctx.emit("done", focus="dashboard-name")

    @action
    def move(self, ctx: Context, instance: str, by: int) -> None:
        moved = writes.move(ctx.user, instance, by)
        self.announcement = f"{moved.title} is at position {moved.position + 1} of {len(self.placements)}."
        ctx.emit("done", focus=f"grip-{instance}")

    @action
    def resize(self, ctx: Context, instance: str, width: Width) -> None:
        writes.shape(ctx.user, instance, width=width)

    @action
    def stretch(self, ctx: Context, instance: str, rows: Annotated[int, Field(ge=1, le=MAX_ROWS)]) -> None:
        writes.shape(ctx.user, instance, rows=rows)

    @action
    def collapse(self, ctx: Context, instance: str, collapsed: bool) -> None:
        writes.shape(ctx.user, instance, collapsed=collapsed)

    @action
    def retitle(self, ctx: Context, instance: str, title: str) -> None:
        writes.retitle(ctx.user, instance, title)
        ctx.emit("done")

    @action
    def open_drawer(self, ctx: Context, instance: str) -> None:
        row = self._row(ctx)
        if not (shown := queries.drawer(ctx.user, row, instance)):
            raise NotFound("That widget no longer exists.")
        self.drawer_id = instance
        recent.opened(ctx.user, shown)
        ctx.push_url(f"{row.get_absolute_url()}?drawer={instance}")

    @action(personas=True)
    def open_in_drawer(self, ctx: Context, title: str) -> None:
        """Open a widget in the drawer on the right, given the widget's title."""
        titles = {placed.instance: placed.title for placed in queries.openable(ctx.user, self._row(ctx))}
        self.open_drawer(ctx, pick(title, titles, "widget"))

    @action(personas=True)
    def close_drawer(self, ctx: Context) -> None:
        """Close the drawer on the right."""
        ctx.emit("done", focus=f"open-{self.drawer_id}")
        ctx.push_url(self._row(ctx).get_absolute_url())
        self.drawer_id = ""
