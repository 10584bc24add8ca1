"""What a page's scripts tell the server: which actions they have, and how an approved one ended."""

from typing import Annotated
from uuid import UUID

from ninja import Path, Router, Status
from pydantic import Field

from samepage_core.errors import NotFound
from samepage_core.redaction import redact_text
from samepage_core.schemas import Camel, Request
from uistate.models import Tab

from . import outcomes
from .browser import MAX_SCRIPT_ACTIONS, ScriptAction

router = Router(tags=["Page actions"], by_alias=True)


class Registered(Camel):
    actions: list[ScriptAction] = Field(max_length=MAX_SCRIPT_ACTIONS)


@router.put("/tabs/{tab}/actions", response={204: None})
def register_actions(request: Request, tab: UUID, body: Registered) -> Status:
    """For client.js. They replace the tab's earlier ones, and last until its socket mounts again."""
    for action in body.actions:
        action.description = redact_text(action.description)
    own = Tab.objects.live().filter(user=request.auth, key=tab, epoch__gt=0)
    if not own.update(actions=body.model_dump()["actions"]):
        raise NotFound("You have no open page with this tab id.")
    return Status(204, None)


@router.post("/proposals/{proposal}/outcome", response={204: None})
def report_outcome(
    request: Request, proposal: Annotated[int, Path(ge=0, lt=2**63)], body: outcomes.Outcome
) -> Status:
    """For the page that ran an approved action."""
    outcomes.report(request.auth.pk, proposal, body)
    return Status(204, None)
