from ag_ui.core import RunAgentInput
from django.http import StreamingHttpResponse
from ninja import Query, Router

from samepage_core.database.threads import in_thread, in_users_thread
from samepage_core.schemas import Request

from .stream import frames
from .threads import Address, Thread

router = Router(tags=["Protocols"])


@router.post("/agui")
async def agui(request: Request, body: RunAgentInput, address: Query[Address]) -> StreamingHttpResponse:
    """AG-UI 1.0: run a persona, and stream its events."""
    thread = await in_thread(Thread, request.auth, body, address)
    # Asked before the stream opens, so that a refusal has its HTTP status. Decisions go first, though.
    answer_id = None if body.resume else await in_users_thread(request.auth.pk, thread.ask)
    headers = {"Cache-Control": "no-cache", "X-Accel-Buffering": "no"}
    return StreamingHttpResponse(frames(thread, answer_id), content_type="text/event-stream", headers=headers)
