from widgets import Context, Loaded, Shared, Widget, action

from ..layout import writes
from ..models import Dashboard
from ..navigator import notebook, palette
from ..navigator.picking import pick


class Navigation(
    Widget,
    kind="navigation",
    template="samepage/dashboard/navigation.html",
    assets=["samepage/dashboard/dashboard.css", "samepage/dashboard/dashboard.js"],
    watches=[writes.TOPIC, "notes"],
    frame=True,
    not_record=["path"],
):
    dashboards: Shared[list[str]] = []
    workspaces: Shared[list[str]] = []
    path: str = ""
    stops: Loaded[list[palette.Entry]] = []
    here: Loaded[palette.Entry | None] = None
    deleted: Loaded[list[Dashboard]] = []

    def load(self, ctx: Context) -> None:
        self.stops = list(palette.pages(ctx.user))
        self.here = next((stop for stop in self.stops if self.path.startswith(str(stop.url))), None)
        self.deleted = list(Dashboard.deleted().filter(user=ctx.user))
        self.dashboards = [stop.title for stop in self.stops if stop.type == "dashboard"]
        self.workspaces = [stop.title for stop in self.stops if stop.type == "workspace"]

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
        titles = {row.get_absolute_url(): row.name for row in Dashboard.objects.filter(user=ctx.user)}
        ctx.navigate(pick(name, titles, "dashboard"))

    @action(personas=True)
    def open_note(self, ctx: Context, title: str) -> None:
        """Open one of the user's notes in its workspace, given the note's title."""
        titles = {note.get_absolute_url(): note.title for note in notebook.notes_like(ctx.user, title)}
        ctx.navigate(pick(title, titles, "note"))
