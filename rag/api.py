from datetime import datetime
from typing import Annotated, Literal
from uuid import UUID

from ninja import Query, Router

from samepage_core.errors import NotFound
from samepage_core.messaging import workers
from samepage_core.redaction import redact_text
from samepage_core.schemas import Camel, Request
from uistate.models import Tab
from uistate.screen import Screen, other_screens, screen
from uistate.store import presence

from . import state_search
from .prompt.screen import RULE, ui_section

router = Router(tags=["UI state"], by_alias=True)


class TabContext(Screen):
    prompt: str


class FoundState(Camel):
    widget_type: str
    widget_instance_id: str
    tab: UUID
    summary: str
    timestamp: datetime
    score: float


class FoundStates(Camel):
    results: list[FoundState]


@router.get("/tabs/{tab}/context", response=TabContext)
def tab_context(request: Request, tab: UUID) -> TabContext:
    """What a persona sees of this tab."""
    user_id = request.auth.pk
    if not Tab.objects.filter(user_id=user_id, key=tab).exists():
        raise NotFound("You have no tab with this id.")
    presence.touch(user_id, tab)
    seen = screen(user_id, tab)
    section = ui_section(seen, other_screens(user_id, tab))
    return TabContext(**dict(seen), prompt=f"{RULE}\n\n{section}")


@router.get("/ui-state/search", response=FoundStates)
async def search_states(
    request: Request,
    q: Annotated[str, Query(max_length=2000, pattern=r"^[^\x00]*[^\x00\s][^\x00]*$")],
    limit: Annotated[int, Query(ge=1, le=100)] = 10,
    scope: Literal["current", "history"] = "current",
) -> dict[str, object]:
    """Your own widget states by meaning, best first: those in your open tabs, or their history."""
    found = await workers.call(state_search.search_states, str(request.auth.pk), redact_text(q), scope, limit)
    return {"results": found}
