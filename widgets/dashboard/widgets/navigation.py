from dataclasses import dataclass

from widgets import Context, Loaded, Shared, Widget, action

from ..layout import writes
from ..models import Dashboard
from ..navigator import notebook
from ..navigator.palette import ICONS
from ..navigator.picking import pick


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
        rows = Dashboard.with_deleted.filter(user=ctx.user)
        self.deleted = [row for row in rows if row.deleted_at]
        dashboards = [row for row in rows if not row.deleted_at]
        workspaces = notebook.workspaces(ctx.user)
        self.dashboards = [row.name for row in dashboards]
        self.workspaces = [row.name for row in workspaces]
        self.stops = [self._stop(row.name, row.get_absolute_url(), "dashboard") for row in dashboards]
        self.stops += [self._stop(row.name, row.get_absolute_url(), "workspace") for row in workspaces]

    @property
    def here(self) -> str:
        return next((stop.name for stop in self.stops if stop.current), "")

    def _stop(self, name: str, url: str, type_: str) -> Stop:
        return Stop(name, url, ICONS[type_], self.path.startswith(url))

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
        ctx.navigate(pick(name, Dashboard.objects.filter(user=ctx.user), "dashboard").get_absolute_url())

    @action(personas=True)
    def open_note(self, ctx: Context, title: str) -> None:
        """Open one of the user's notes in its workspace, given the note's title."""
        ctx.navigate(pick(title, notebook.notes_like(ctx.user, title), "note").get_absolute_url())
