from samepage_core.database import locks
from samepage_core.messaging.workers import Queue, awaitable_task, task
from samepage_core.users import UserId

from . import reembedding, runs, wording
from .catalog import uploads
from .models import Collection
from .profiles import SearchRequest

WARMED_CATALOGS = 5


@awaitable_task(Queue.SEARCH)
def search(user_id: UserId, request: dict[str, object]) -> dict[str, object]:
    """`request` is a `SearchRequest` as JSON. The reply is that of `POST /api/search`."""
    state = runs.run(user_id, SearchRequest.checked(**request))
    return {
        "results": [result.model_dump() for result in wording.results_of(state)],
        "notices": wording.notices_of(state),
        "summary": wording.describe(state),
        "state": state.model_dump(),
    }


@task(Queue.SEARCH)
def finish_run(run_id: str) -> None:
    runs.finish(run_id)


@task(Queue.BULK)
def import_uploads() -> None:
    uploads.work_off()


@task(Queue.BULK)
def warm(name: str | None = None) -> None:
    """Build a catalog's index in memory, or the latest catalogs', so that no search waits for it."""
    from . import graph

    catalogs = Collection.objects.filter(name=name) if name else Collection.objects.order_by("-updated_at")
    for catalog in catalogs[:WARMED_CATALOGS]:
        graph.run(None, SearchRequest(query="ready", collection=catalog.name))


@task(Queue.BULK)
def embed_missing() -> None:
    """For when the configured model was changed without a migration."""
    with locks.exclusive("catalog.missing") as held:
        if held:
            reembedding.embed_missing()
