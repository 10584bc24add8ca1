import re

from pydantic import BaseModel

from widgets import Context, Loaded, Shared, Widget, action

from .. import links, queries, recent
from ..models import Link

SHARED_ADDRESS = 200


class SharedLink(BaseModel):
    title: str
    address: str

    @classmethod
    def of(cls, link: Link) -> "SharedLink":
        """Without the query and fragment, which is where addresses keep their tokens."""
        return cls(title=link.title, address=re.split("[?#]", link.url)[0][:SHARED_ADDRESS])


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
    rows: Loaded[list[Link]] = []

    def load(self, ctx: Context) -> None:
        self.rows = [link for link in ctx.once(queries.links, ctx.user) if link.instance == ctx.instance]
        self.links = [SharedLink.of(link) for link in self.rows]

    def summary(self) -> str:
        titles, count = ", ".join(link.title for link in self.links), len(self.links)
        return (
            f"Quick Links with {count} link{'s' * (count > 1)}: {titles}" if count else "Quick Links, empty"
        )

    @action
    def edit(self, link_id: int = 0) -> None:
        self.editing = link_id

    @action
    def cancel(self, ctx: Context) -> None:
        self.editing = None
        ctx.emit("done", focus=f"add-{ctx.instance}")

    @action
    def save(self, ctx: Context, url: str, title: str = "") -> None:
        links.save(ctx.user, ctx.instance, title, url, self.editing or 0)
        self.cancel(ctx)

    @action
    def remove(self, ctx: Context, link_id: int) -> None:
        links.remove(ctx.user, link_id)
        self.cancel(ctx)

    @action
    def follow(self, ctx: Context, link_id: int) -> None:
        link = Link.objects.get(user=ctx.user, pk=link_id)
        recent.opened(ctx.user, link)
        if link.is_local:
            ctx.navigate(link.url)
