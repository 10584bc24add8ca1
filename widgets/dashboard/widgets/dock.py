from widgets import Context, Loaded, Shared, Widget, action
from widgets.toolkit import bundle

from .. import links
from ..layout import writes
from ..navigator import notebook, palette


class Dock(
    Widget,
    kind="dock",
    label="Floating dock",
    template="samepage/dashboard/dock.html",
    assets=["samepage/dashboard/dashboard.css", "samepage/dashboard/dock.js"],
    frame=True,
    not_record=["dashboard_id"],
):
    open: Shared[bool] = True
    items: Shared[list[str]] = []
    # Zero on a page that is not a dashboard.
    dashboard_id: int = 0
    # Not stored, since what was typed could be told from them. None until the first search.
    entries: Loaded[list[palette.Entry] | None] = None

    def load(self, ctx: Context) -> None:
        self.items = ["Navigator", "Capture"] if notebook.INSTALLED else ["Navigator"]

    def summary(self) -> str:
        state = "open" if self.open else "closed"
        return f"The floating dock is {state} and holds {' and '.join(self.items)}"

    def layout(self) -> bundle.DashboardLayout:
        dock = bundle.Dock(open=self.open, items=self.items)
        return bundle.DashboardLayout(floating_dock=dock)

    @action
    def toggle(self) -> None:
        self.open = not self.open

    @action
    def search(self, ctx: Context, query: str) -> None:
        self.entries = palette.search(ctx.user, query, self.dashboard_id)

    @action
    def add_widget(self, ctx: Context, kind: str) -> None:
        ctx.emit("done", focus=f"open-{writes.add(ctx.user, self.dashboard_id, kind).instance}")

    @action
    def follow_link(self, ctx: Context, link_id: int) -> None:
        links.follow(ctx, link_id)

    @action
    def capture(self, ctx: Context, text: str) -> None:
        note = notebook.capture(ctx.user, text)
        ctx.toast(f"Saved “{note.title}” in {note.workspace.name}.")
        ctx.emit("done")
