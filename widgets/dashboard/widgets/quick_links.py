import re

from pydantic import BaseModel

from widgets import Context, Loaded, Shared, Widget, action
from widgets.toolkit import counted

from .. import links
from ..layout import queries
from ..models import Link

SHARED_ADDRESS = 200
# Where addresses keep their tokens: before the host, and in the parameters, query and fragment.
PRIVATE_PARTS = re.compile(r"(?<=//)[^/?#]*@|[;?#].*")


class SharedLink(BaseModel):
    title: str
    address: str

    @classmethod
    def of(cls, link: Link) -> "SharedLink":
        return cls(title=link.title, address=PRIVATE_PARTS.sub("", link.url)[:SHARED_ADDRESS])


class QuickLinks(
    Widget,
    kind="quick-links",
    label="Quick Links",
    icon="link",
    template="samepage/dashboard/quick_links.html",
    assets=["samepage/dashboard/dashboard.css", "samepage/dashboard/dashboard.js"],
    watches=[links.TOPIC],
):
    links: Shared[list[SharedLink]] = []
    # The id of the link in the form, 0 for a new one, or None while the form is closed.
    editing: int | None = None
    just_removed: int = 0
    own: Loaded[list[Link]] = []

    def load(self, ctx: Context) -> None:
        self.own = [link for link in ctx.once(queries.links, ctx.user) if link.instance == ctx.instance]
        self.links = [SharedLink.of(link) for link in self.own if not link.deleted_at]

    def summary(self) -> str:
        if not self.links:
            return "Quick Links, empty"
        titles = ", ".join(link.title for link in self.links)
        return f"Quick Links with {counted(len(self.links), 'link')}: {titles}"

    @property
    def rows(self) -> list[Link]:
        """A link that another tab removed stays while its form is open, for the sake of what was typed."""
        return [link for link in self.own if not link.deleted_at or link.pk == self.editing]

    @property
    def removed(self) -> list[Link]:
        return [link for link in self.own if link.deleted_at]

    @property
    def undoable(self) -> Link | None:
        return next((link for link in self.removed if link.pk == self.just_removed), None)

    @action
    def edit(self, link_id: int = 0) -> None:
        self.editing = link_id

    @action
    def cancel(self, ctx: Context) -> None:
        self.editing = None
        ctx.emit("done", focus=f"add-{ctx.instance}")

    @action
    def save(self, ctx: Context, url: str, title: str = "", link_id: int | None = None) -> None:
        """The form names its link, because it may be an earlier one than `editing` says."""
        if link_id is None:
            link_id = self.editing or 0
        links.save(ctx.user, ctx.instance, title, url, link_id)
        self.cancel(ctx)

    @action
    def remove(self, ctx: Context, link_id: int) -> None:
        links.remove(ctx.user, link_id)
        self.editing, self.just_removed = None, link_id
        ctx.emit("done", focus=f"{ctx.instance}-undo")

    @action
    def restore(self, ctx: Context, link_id: int) -> None:
        links.restore(ctx.user, link_id)
        self.dismiss(ctx)

    @action
    def dismiss(self, ctx: Context) -> None:
        self.just_removed = 0
        ctx.emit("done", focus=f"add-{ctx.instance}")

    @action
    def follow(self, ctx: Context, link_id: int) -> None:
        links.follow(ctx, link_id)
