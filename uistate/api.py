from datetime import datetime
from typing import Annotated
from uuid import UUID

from ninja import Path, Query, Router, Status
from pydantic import Field

from samepage_core.schemas import Camel, Request, Text

from . import history
from .problems import Problem
from .store import publishing

router = Router(tags=["UI state"], by_alias=True)

Instance = Annotated[str, Path(max_length=200, pattern=r"^[^\x00-\x1f]+$")]


class Published(Camel):
    widget_type: Text = Field(min_length=1, max_length=100)
    state: dict[str, object]
    summary: Text | None = Field(None, max_length=20_000)
    label: Text | None = Field(None, max_length=200, description="By default, the type in words.")
    version: int | None = Field(None, description="The version last seen. Without it, the last write wins.")


class Stored(Camel):
    version: int


class Entry(Camel):
    at: datetime
    kind: str
    tab_key: UUID = Field(alias="tab")
    widget_type: str
    instance: str = Field(alias="widgetInstanceId")
    summary: str
    problems: list[Problem]
    action: str
    error: str


class Pause(Camel):
    paused: bool


class History(Pause):
    items: list[Entry]


@router.put("/tabs/{tab}/widgets/{instance}", response=Stored)
def publish_state(request: Request, tab: UUID, instance: Instance, body: Published) -> Stored:
    """Publish a widget's state. All of it counts as shared."""
    return Stored(version=publishing.publish(request.auth.pk, tab, instance, **dict(body)))


@router.delete("/tabs/{tab}/widgets/{instance}", response={204: None})
def withdraw_state(request: Request, tab: UUID, instance: Instance) -> Status:
    publishing.withdraw(request.auth.pk, tab, instance)
    return Status(204, None)


@router.get("/ui-state/history", response=History)
def read_history(request: Request, limit: Annotated[int, Query(ge=1, le=1000)] = 100) -> History:
    """Newest first."""
    items = [Entry.model_validate(entry) for entry in history.timeline(request.auth.pk)[:limit]]
    return History(paused=history.is_paused(request.auth.pk), items=items)


@router.patch("/ui-state/history", response=Pause)
def pause_history(request: Request, body: Pause) -> Pause:
    history.set_paused(request.auth.pk, body.paused)
    return body


@router.delete("/ui-state/history", response={204: None})
def erase_history(request: Request) -> Status:
    history.erase(request.auth.pk)
    return Status(204, None)
