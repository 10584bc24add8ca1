from typing import Literal
from uuid import UUID

import orjson
from django.http import HttpResponse
from ninja import Router, Status

from samepage_core.errors import NotFound
from samepage_core.messaging import workers
from samepage_core.schemas import Camel, Request, Text

from . import personal, runs
from .models import Run
from .personal import Preferences
from .profiles import SearchRequest
from .state import SearchState, adapters, health, storage
from .state.retrieval import Result

router = Router(tags=["Search"], by_alias=True)


class Found(Camel):
    results: list[Result]
    notices: list[str]
    summary: str
    state: SearchState


class StoredRun(Camel):
    state: dict[str, object]
    validation: health.Validation
    metrics: health.Metrics
    memory: storage.MemoryCheck
    alerts: list[health.Alert]


class Opened(Camel):
    collection: Text
    id: Text


@router.post("/search", response=Found)
async def search(request: Request, body: SearchRequest) -> HttpResponse:
    """Search a catalog, or your own `notes` or `history`."""
    reply = await workers.call(runs.search_as_json, str(request.auth.pk), body.as_json())
    # The worker has validated it, and doing so again would hold up the event loop.
    return HttpResponse(orjson.dumps(reply), content_type="application/json")


@router.get("/search/collections", response=list[runs.Listed])
def collections(request: Request) -> list[runs.Listed]:
    return runs.collections()


@router.get("/search/runs/{query_id}", response=StoredRun)
def stored_run(
    request: Request, query_id: UUID, shape: Literal["unified", "main", "enhanced"] = "unified"
) -> StoredRun:
    """One of your own searches, with its health."""
    run = Run.objects.filter(user=request.auth, pk=query_id).first()
    if not (state := run.state if run else None):
        raise NotFound("You have no stored search with this id.")
    convert = {"main": adapters.to_main, "enhanced": adapters.to_enhanced}.get(shape)
    metrics = health.metrics(state)
    return StoredRun(
        state=convert(state) if convert else state.model_dump(),
        validation=health.validate(state),
        metrics=metrics,
        memory=storage.check_memory(metrics.size.by_field),
        alerts=list(health.alerts(state)),
    )


@router.post("/search/clicks", response={204: None})
def click(request: Request, body: Opened) -> Status[None]:
    """Say that you opened a record, so that it and its like rank higher for you."""
    personal.click(request.auth.pk, body.collection, body.id)
    return Status(204, None)


@router.delete("/search/clicks", response={204: None})
def forget_clicks(request: Request) -> Status[None]:
    personal.forget_clicks(request.auth.pk)
    return Status(204, None)


@router.get("/search/preferences", response=Preferences)
def preferences(request: Request) -> Preferences:
    return personal.preferences(request.auth.pk)


@router.put("/search/preferences", response=Preferences)
def prefer(request: Request, body: Preferences) -> Preferences:
    personal.prefer(request.auth.pk, body)
    return body
