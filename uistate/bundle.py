"""The uiContext bundle: what is on screen now, as metadata only."""

from collections.abc import Sequence
from typing import Annotated, Literal, Self

from pydantic import AfterValidator, Field, model_validator

from samepage_core.redaction import redact_text
from samepage_core.schemas import Camel, Text

from .models import Tab, WidgetState

MAX_WIDGETS = 10
MAX_NOTES = 5
MAX_DOCK_ITEMS = 5
NAME_CHARS = 200

Name = Annotated[Text, AfterValidator(lambda text: redact_text(text)[:NAME_CHARS])]


def _absent(value: object) -> bool:
    return value is None


class VisibleWidget(Camel):
    id: Name = ""
    title: Name
    type: Name = ""


class Drawer(Camel):
    panel_id: Name = ""
    title: Name


class Dock(Camel):
    open: bool = False
    items: list[Name] = []
    total_items: int = 0

    @model_validator(mode="after")
    def cap(self) -> Self:
        self.total_items = max(self.total_items, len(self.items))
        self.items = self.items[:MAX_DOCK_ITEMS]
        return self


class DashboardLayout(Camel):
    entry_id: Name = ""
    entry_name: Name = ""
    visible_widgets: list[VisibleWidget] = []
    total_visible_widgets: int = 0
    total_widgets: int = Field(default=0, description="Includes those scrolled away or collapsed.")
    open_drawer: Drawer | None = Field(default=None, exclude_if=_absent)
    floating_dock: Dock | None = Field(default=None, exclude_if=_absent)
    focused_panel: Drawer | None = Field(default=None, exclude_if=_absent)

    @model_validator(mode="after")
    def cap(self) -> Self:
        self.total_visible_widgets = max(self.total_visible_widgets, len(self.visible_widgets))
        self.total_widgets = max(self.total_widgets, self.total_visible_widgets)
        self.visible_widgets = self.visible_widgets[:MAX_WIDGETS]
        return self


class OpenNote(Camel):
    id: Name = ""
    title: Name
    active: bool = False


class WorkspaceLayout(Camel):
    workspace_id: Name = ""
    workspace_name: Name = ""
    open_notes: list[OpenNote] = []
    total_open_notes: int = 0
    active_panel_id: Name | None = None
    focused_panel: Drawer | None = Field(default=None, exclude_if=_absent)

    @model_validator(mode="after")
    def cap(self) -> Self:
        notes = self.open_notes
        self.active_panel_id = self.active_panel_id or next((n.id for n in notes if n.active), None)
        if self.active_panel_id:
            for note in notes:
                note.active = note.id == self.active_panel_id
        self.total_open_notes = max(self.total_open_notes, len(notes))
        # The active note and the last others, in their order.
        kept = sorted(range(len(notes)), key=lambda index: (notes[index].active, index))[-MAX_NOTES:]
        self.open_notes = [notes[index] for index in sorted(kept)]
        return self


class UIContext(Camel):
    """Validation applies the caps, so a bundle that a client sends obeys them too."""

    mode: Literal["dashboard", "workspace"]
    dashboard: DashboardLayout | None = Field(default=None, exclude_if=_absent)
    workspace: WorkspaceLayout | None = Field(default=None, exclude_if=_absent)

    @model_validator(mode="after")
    def keep_active_branch(self) -> Self:
        if self.mode == "dashboard":
            self.dashboard, self.workspace = self.dashboard or DashboardLayout(), None
        else:
            self.dashboard, self.workspace = None, self.workspace or WorkspaceLayout()
        return self


def derive(tab: Tab, states: Sequence[WidgetState]) -> UIContext:
    """Merge the widgets' own layouts with what the browser reported as visible and focused."""
    layout = {key: value for state in states for key, value in (state.layout or {}).items()}
    focused = next((state for state in states if state.instance == tab.focus), None)
    if focused:
        layout["focusedPanel"] = Drawer(panel_id=focused.instance, title=focused.label)
    if "workspaceId" in layout:
        return UIContext(mode="workspace", workspace=WorkspaceLayout.model_validate(layout))
    panels = [state for state in states if not state.frame]
    layout["totalWidgets"] = max(len(panels), layout.get("totalWidgets", 0))
    layout["visibleWidgets"] = [
        VisibleWidget(id=state.instance, title=state.label, type=state.widget_type)
        for state in panels
        if state.instance not in tab.hidden
    ]
    dashboard = DashboardLayout.model_validate({"entryId": tab.path, "entryName": tab.title, **layout})
    return UIContext(mode="dashboard", dashboard=dashboard)
