"""Everything that a persona may know about one tab."""

from datetime import datetime
from typing import Any
from uuid import UUID

from pydantic import Field
from pydantic.json_schema import SkipJsonSchema

from samepage_core.schemas import Camel
from samepage_core.users import UserId

from . import bundle
from .models import Tab, WidgetState
from .problems import Problem


class SeenWidget(Camel):
    widget_type: str
    instance: str = Field(alias="widgetInstanceId")
    label: str
    state: dict[str, Any]
    summary: str
    version: int = 1
    problems: list[Problem] = []
    recent_actions: list[dict[str, Any]] = []
    frame: bool = False
    visible: bool = True
    updated_at: datetime | None = Field(None, alias="timestamp")


class Screen(Camel):
    tab: UUID
    title: str = ""
    path: str = ""
    widgets: list[SeenWidget] = []
    ui_context: bundle.UIContext | None = None
    # The browser's, for wording dates. They go to no model.
    time_zone: str = Field("", exclude=True)
    language: str = Field("", exclude=True)
    # Whose rights a queryset behind the page is rebuilt with.
    owner: SkipJsonSchema[UserId | None] = Field(None, exclude=True)


def _screen(tab: Tab, states: list[WidgetState]) -> Screen:
    widgets = [SeenWidget.model_validate(state) for state in states]
    for widget in widgets:
        widget.visible = widget.instance not in tab.hidden
    context = bundle.derive(tab, states) if states else None
    return Screen(
        tab=tab.key,
        title=tab.title,
        path=tab.path,
        widgets=widgets,
        ui_context=context,
        time_zone=tab.time_zone,
        language=tab.language,
        owner=tab.user_id,
    )


def _screens(user_id: UserId, tabs: list[Tab]) -> list[Screen]:
    states: dict[int, list[WidgetState]] = {tab.pk: [] for tab in tabs}
    for state in WidgetState.objects.live().filter(user_id=user_id, tab__in=tabs).order_by("position", "id"):
        states[state.tab_id].append(state)
    return [_screen(tab, states[tab.pk]) for tab in tabs]


def screen(user_id: UserId, tab_key: UUID | str) -> Screen:
    """Empty if this user has no such live tab."""
    tabs = list(Tab.objects.live().filter(user_id=user_id, key=tab_key))
    return _screens(user_id, tabs)[0] if tabs else Screen(tab=tab_key)


def other_screens(user_id: UserId, tab_key: UUID | str, limit: int = 5) -> list[Screen]:
    """The user's newest other live tabs that show something."""
    shown = WidgetState.objects.filter(user_id=user_id, mounted=True).values("tab_id")
    tabs = Tab.objects.live().filter(user_id=user_id, pk__in=shown).exclude(key=tab_key)
    return _screens(user_id, list(tabs.order_by("-created_at")[:limit]))
