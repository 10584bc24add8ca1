from dataclasses import dataclass
from typing import Any

from widgets import Context, Loaded, Shared, Widget, action

from ..layout import names, writes
from ..models import Dashboard
from ..navigator import notebook
from ..navigator.palette import ICONS


@dataclass(frozen=True)
class Stop:
    name: str
    url: str
    icon: str
    current: bool


class Navigation(
    Widget,
    kind="navigation",
    template="samepage/dashboard/navigation.html",
    assets=["samepage/dashboard/dashboard.css", "samepage/dashboard/dashboard.js"],
    watches=[writes.TOPIC, "notes"],
    frame=True,
):
    dashboards: Shared[list[str]] = []
    workspaces: Shared[list[str]] = []
    path: str = ""
    stops: Loaded[list[Stop]] = []
    deleted: Loaded[list[Dashboard]] = []

    def load(self, ctx: Context) -> None:
        rows = Dashboard.with_removed.filter(user=ctx.user)
        self.deleted = [row for row in rows if row.removed_at]
        dashboards = [self._stop(row, "dashboard") for row in rows if not row.removed_at]
        workspaces = [self._stop(row, "workspace") for row in notebook.workspaces(ctx.user)]
        self.dashboards, self.workspaces = [s.name for s in dashboards], [s.name for s in workspaces]
        self.stops = dashboards + workspaces

    @property
    def here(self) -> str:
        return next((stop.name for stop in self.stops if stop.current), "")

    def _stop(self, row: Any, type_: str) -> Stop:
        url = row.get_absolute_url()
        return Stop(row.name, url, ICONS[type_], self.path.startswith(url))

    @action
    def create_dashboard(self, ctx: Context, name: str) -> None:
        ctx.navigate(writes.create(ctx.user, name).get_absolute_url())

    @action
    def restore_dashboard(self, ctx: Context, dashboard_id: int) -> None:
        ctx.navigate(writes.restore(ctx.user, dashboard_id).get_absolute_url())

    @action
    def create_workspace(self, ctx: Context, name: str) -> None:
        ctx.navigate(notebook.create_workspace(ctx.user, name).get_absolute_url())

    @action(personas=True)
    def go_to_dashboard(self, ctx: Context, name: str) -> None:
        """Go to one of the user's dashboards, given its name."""
        ctx.navigate(
            names.pick(name, Dashboard.objects.filter(user=ctx.user), "dashboard").get_absolute_url()
        )

    @action(personas=True)
    def open_note(self, ctx: Context, title: str) -> None:
        """Open one of the user's notes in its workspace, given the note's title."""
        ctx.navigate(names.pick(title, notebook.notes_like(ctx.user, title), "note").get_absolute_url())
