from datetime import datetime
from typing import Annotated, Literal

from django.template.defaultfilters import pluralize
from django.urls import reverse
from pydantic import Base64Str, BaseModel, BeforeValidator, Field, TypeAdapter

from widgets import Context, Loaded, Shared, Widget, action
from widgets.toolkit import bundle

from . import links, models, queries, writes
from .display import panes
from .display.panes import Pane
from .models import Note
from .options import options
from .text import syntax, titles

MAX_TABS = 20
# Each save stores the shared state whole, titles included.
TITLES_SHARED = 100


def _unpacked(sent: object) -> object:
    """The page sends a note's text in base64 where JSON's escapes would make it longer."""
    return TypeAdapter(Base64Str).validate_python(sent.get("base64")) if isinstance(sent, dict) else sent


Text = Annotated[str, BeforeValidator(_unpacked)]
View = Literal["edit", "split", "preview"]
SaveName = Annotated[str, Field(max_length=40)]


class OpenNote(BaseModel):
    id: int
    title: str
    word_count: int = 0


class ActiveNote(OpenNote):
    character_count: int = 0
    backlink_count: int | None = 0
    backlinks: list[str] = []
    has_more_backlinks: bool = False
    outgoing_link_count: int = 0
    outgoing_links: list[str] = []
    broken_link_count: int = 0
    task_count: int = 0
    tasks_done: int = 0
    tasks_left: int = 0
    last_edited: datetime | None = None


class ListedNote(BaseModel):
    title: str
    open: bool = False
    word_count: int = 0


class Workspace(
    Widget,
    kind="workspace",
    label="Workspace",
    icon="notebook-pen",
    template="samepage/notes/workspace.html",
    assets=["samepage/notes/notes.css", "samepage/notes/workspace.js"],
    watches=[writes.TOPIC],
    frame=True,
    not_record=["workspace_id", "asked_for", "routed"],
):
    workspace_id: Shared[int] = 0
    workspace_name: Shared[str] = ""
    notes: Shared[list[ListedNote]] = []
    total_notes: Shared[int] = 0
    notes_in_trash: Shared[int] = 0
    open_notes: Shared[list[OpenNote]] = []
    active_note: Shared[ActiveNote | None] = None
    view_mode: Shared[View] = "split"
    workspaces: Shared[list[str]] = []

    # Set by the workspace's own page: the address follows the active note, and may ask for one.
    routed: bool = False
    asked_for: int = 0

    tabs: list[int] = []
    tabs_of: int = 0
    active: int = 0
    query: str = ""
    page_number: int = 1
    browsing: bool = False
    just_deleted: int = 0

    workspace: Loaded[models.Workspace | None] = None
    places: Loaded[list[models.Workspace]] = []
    open_tabs: Loaded[list[Note]] = []
    note: Loaded[Note | None] = None
    undoable: Loaded[Note | None] = None
    backlinks: Loaded[list[Note]] = []
    outgoing: Loaded[links.Outgoing] = links.Outgoing()
    listing: Loaded[Pane] = Pane()
    preview: Loaded[Pane] = Pane()

    def load(self, ctx: Context) -> None:
        workspace = self._load_workspaces(ctx)
        if self.tabs_of != workspace.pk:
            self.tabs, self.active, self.tabs_of = workspace.tabs, workspace.active, workspace.pk
            self.query, self.page_number, self.just_deleted, self.browsing = "", 1, 0, False
        if self.asked_for:
            self._activate(self.asked_for)
            self.asked_for = 0
            if ctx.tab:
                writes.remember_tabs(self.workspace_id, self.tabs, self.active)
        self._load_tabs(workspace)
        self._load_note(workspace)
        if (workspace.pk, workspace.revision) != self.listing.key[:2]:
            self.notes_in_trash = Note.deleted().filter(workspace=workspace).count()
        # Read each time, from an index: a save elsewhere changes a word count but not the revision.
        first = queries.listed(workspace.pk).order_by("folded").values_list("pk", "title", "words")
        self.notes = [
            ListedNote(title=title, open=pk in self.tabs, word_count=words)
            for pk, title, words in first[:TITLES_SHARED]
        ]
        self.listing = panes.listing(
            self.listing, workspace, self.query.strip(), self.page_number, self.active
        )

    def _load_workspaces(self, ctx: Context) -> models.Workspace:
        owned = models.Workspace.with_deleted.filter(user=ctx.user).order_by("id")
        if not (workspace := owned.filter(pk=self.workspace_id).first()):
            workspace = writes.first_workspace(ctx.user)
        self.workspace, self.places = workspace, list(owned)
        self.workspace_id, self.workspace_name = workspace.pk, workspace.name
        self.workspaces = [w.name for w in self.places if not w.deleted_at]
        self.total_notes = workspace.note_count
        return workspace

    def _load_tabs(self, workspace: models.Workspace) -> None:
        notes = workspace.notes.defer("body", "original").in_bulk([*self.tabs, self.just_deleted])
        # The active note stays when it is deleted elsewhere: someone may be typing in it.
        self.tabs = [
            pk for pk in self.tabs if pk in notes and (pk == self.active or not notes[pk].deleted_at)
        ]
        if self.active not in self.tabs:
            self.active = self.tabs[-1] if self.tabs else 0
        self.open_tabs = [notes[pk] for pk in self.tabs]
        self.open_notes = [OpenNote(id=n.pk, title=n.title, word_count=n.words) for n in self.open_tabs]
        deleted = notes.get(self.just_deleted)
        self.undoable = deleted if deleted and deleted.deleted_at else None

    def _load_note(self, workspace: models.Workspace) -> None:
        self.note = note = workspace.notes.defer("original").filter(pk=self.active).first()
        if not note:
            self.active_note = None
            return
        found = links.backlinks(note)
        self.backlinks, more = found[: links.MAX_BACKLINKS], len(found) > links.MAX_BACKLINKS
        self.outgoing = links.outgoing(self.outgoing, note, workspace.revision)
        tasks = syntax.tasks(note.body)
        self.active_note = ActiveNote(
            id=note.pk,
            title=note.title,
            word_count=note.words,
            character_count=len(note.body),
            backlink_count=None if more else len(found),
            backlinks=[source.title for source in self.backlinks],
            has_more_backlinks=more,
            outgoing_link_count=len(self.outgoing.titles),
            outgoing_links=list(self.outgoing.titles[: links.MAX_BACKLINKS]),
            broken_link_count=self.outgoing.broken,
            task_count=len(tasks),
            tasks_done=tasks.count(True),
            tasks_left=tasks.count(False),
            last_edited=note.edited_at.replace(second=0, microsecond=0),
        )
        if self.view_mode != "edit":
            self.preview = panes.rendered(self.preview, workspace, note, live=self.view_mode == "split")

    def summary(self) -> str:
        active = self.active_note.id if self.active_note else 0
        opened = [f"{note.title} (active)" if note.id == active else note.title for note in self.open_notes]
        shown = f"Open notes: {', '.join(opened)}." if opened else "No note is open."
        count = f"{self.total_notes} note{pluralize(self.total_notes)}"
        return f"Workspace “{self.workspace_name}” with {count}. {shown}"

    def layout(self) -> bundle.WorkspaceLayout:
        return bundle.WorkspaceLayout(
            workspace_id=str(self.workspace_id),
            workspace_name=self.workspace_name,
            open_notes=[bundle.OpenNote(id=f"note-{note.id}", title=note.title) for note in self.open_notes],
            active_panel_id=f"note-{self.active_note.id}" if self.active_note else None,
        )

    @property
    def is_deleted(self) -> bool:
        return any(thing and thing.deleted_at for thing in (self.note, self.workspace))

    @property
    def max_bytes(self) -> int:
        return options().MAX_NOTE_BYTES

    def _activate(self, note_id: int) -> None:
        if note_id not in self.tabs:
            self.tabs = [*self.tabs[1 - MAX_TABS :], note_id]
        self.active, self.browsing = note_id, False

    def _show(self, ctx: Context, note: Note) -> None:
        if note.workspace_id != self.workspace_id:
            return ctx.navigate(note.get_absolute_url())
        self._activate(note.pk)
        self.just_deleted = 0
        writes.remember_tabs(self.workspace_id, self.tabs, self.active)
        if self.routed:
            ctx.push_url(note.get_absolute_url())
        writes.visit(ctx.user, note)

    def _start(self, ctx: Context, note: Note, focus: Literal["title", "text"]) -> None:
        if self.view_mode == "preview":
            self.view_mode = "split"
        self._show(ctx, note)
        ctx.emit("focus-on", part=focus)

    def _own(self, ctx: Context, note_id: int) -> Note:
        return Note.with_deleted.defer("body", "original").get(workspace__user=ctx.user, pk=note_id)

    @action
    def open(self, ctx: Context, note_id: int, view: View | None = None) -> None:
        self.view_mode = view or self.view_mode
        self._show(ctx, self._own(ctx, note_id))

    @action(personas=True)
    def open_note(self, ctx: Context, title: str) -> None:
        """Open the note with this title."""
        self._show(ctx, queries.meant_by(ctx.user, title, self.workspace_id))

    @action
    def follow(self, ctx: Context, note_id: int, target: str) -> None:
        source = self._own(ctx, note_id)
        to = links.destinations(source, {target})[target]
        if isinstance(to, Note):
            self._show(ctx, to)
        elif to:
            ctx.navigate(reverse("samepage:attachment", args=[to.workspace_id, to.pk]))
        else:
            self._start(ctx, writes.create_linked(ctx.user, source, target), "text")

    @action
    def close(self, ctx: Context, note_id: int) -> None:
        if note_id not in self.tabs:
            return
        place = self.tabs.index(note_id)
        self.tabs.remove(note_id)
        if self.active == note_id:
            self.active = self.tabs[min(place, len(self.tabs) - 1)] if self.tabs else 0
        writes.remember_tabs(self.workspace_id, self.tabs, self.active)

    @action
    def create(self, ctx: Context, title: str = "") -> None:
        note = writes.create(ctx.user, self.workspace_id, titles.title(title or "Untitled"))
        self.query = ""
        self._start(ctx, note, "text" if title else "title")

    @action
    def save(
        self,
        ctx: Context,
        note_id: int,
        body: Text,
        version: int,
        draft: SaveName,
        follows: tuple[SaveName, ...] = (),
    ) -> None:
        writes.save(ctx.user, note_id, body, version, draft, follows)

    @action
    def keep_mine(self, ctx: Context, note_id: int, body: Text, base: Text | None, version: int) -> None:
        if replaced := writes.keep_mine(ctx.user, note_id, body, base, version):
            ctx.toast(f"What yours replaced is in Recently deleted, as “{replaced.title}”.")
        else:
            ctx.toast("Both edits were kept.")

    @action
    def set_aside(self, ctx: Context, note_id: int, body: Text) -> None:
        kept = writes.set_aside(ctx.user, note_id, body, "my version")
        ctx.toast(f"What you typed is in Recently deleted, as “{kept.title}”.")

    @action
    def save_copy(self, ctx: Context, title: str, body: Text) -> None:
        title = f"{titles.title_from(title)} (my version)"
        self._start(ctx, writes.create(ctx.user, self.workspace_id, title, body), "text")

    @action
    def rename(self, ctx: Context, note_id: int, title: str, over: tuple[str, ...] = ()) -> None:
        writes.rename(ctx.user, note_id, title, over)

    @action
    def delete(self, ctx: Context, note_id: int) -> None:
        writes.delete(ctx.user, note_id)
        self.close(ctx, note_id)
        self.just_deleted = note_id
        ctx.emit("focus-on", part="undo")

    @action
    def restore(self, ctx: Context, note_id: int) -> None:
        self._show(ctx, writes.restore(ctx.user, note_id))

    @action
    def dismiss(self) -> None:
        self.just_deleted, self.undoable = 0, None

    @action
    def set_view(self, ctx: Context, view: View) -> None:
        self.view_mode = view

    @action
    def browse(self, shown: bool) -> None:
        self.browsing = shown

    @action
    def filter(self, ctx: Context, query: Annotated[str, Field(max_length=titles.MAX_TITLE)]) -> None:
        self.query, self.page_number = query, 1

    @action
    def turn_page(self, ctx: Context, page: Annotated[int, Field(ge=1)]) -> None:
        self.page_number = page

    @action
    def create_workspace(self, ctx: Context, name: str) -> None:
        ctx.navigate(writes.create_workspace(ctx.user, name).get_absolute_url())

    @action
    def rename_workspace(self, ctx: Context, name: str) -> None:
        writes.rename_workspace(ctx.user, self.workspace_id, name)
        ctx.emit("workspace-renamed")

    @action
    def delete_workspace(self, ctx: Context) -> None:
        writes.delete_workspace(ctx.user, self.workspace_id)
        ctx.navigate(reverse("samepage:workspaces"))

    @action
    def restore_workspace(self, ctx: Context, workspace_id: int) -> None:
        workspace = writes.restore_workspace(ctx.user, workspace_id)
        if workspace.pk != self.workspace_id:
            ctx.navigate(workspace.get_absolute_url())
