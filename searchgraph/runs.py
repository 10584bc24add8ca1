"""Searching on a user's behalf, and keeping the runs. `search` needs the model, so call it in a worker."""

from collections.abc import Iterable
from datetime import timedelta

from django.db.models import F, Window
from django.db.models.functions import RowNumber
from django.utils import timezone

from samepage_core.database.commits import unflushed
from samepage_core.errors import Refused
from samepage_core.messaging import workers
from samepage_core.schemas import Camel
from samepage_core.users import User, UserId
from widgets import notify

from .models import PRIVATE, Alert, Collection, Run
from .options import options
from .profiles import STARTER, SearchRequest
from .state import Profile, SearchState, health, storage
from .wording import describe, notices_of, results_of

__all__ = ["collections", "describe", "results_of", "search"]

TOPIC = "search"
WARMED_CATALOGS = 5


class Listed(Camel):
    name: str
    label: str
    description: str = ""
    size: int | None = None
    private: bool = False


def collections() -> list[Listed]:
    """Every catalog, and then the two collections that each user has of their own."""
    catalogs = Collection.objects.order_by("name").values("name", "description", "size", label=F("name"))
    own = [Listed(name=name, label=label, private=True) for name, label in PRIVATE.items()]
    return [*map(Listed.model_validate, catalogs), *own]


def search(
    user: User, query: str, collection: str = STARTER, limit: int = 10, profile: Profile = "advanced"
) -> SearchState:
    """Raises `Refused` for an unknown collection or an overlong query. The state holds no text of a note."""
    request = SearchRequest.checked(query=query, collection=collection, limit=limit, profile=profile)
    return run(user.pk, request)


def ask(user_id: UserId, request: SearchRequest, waiting: bool) -> Run:
    """The row comes before its search, so that an erasure meanwhile has it to delete."""
    return Run.objects.create(
        user_id=user_id, collection=request.collection, request=request.as_json(), waiting=waiting
    )


def run(user_id: UserId, request: SearchRequest) -> SearchState:
    with unflushed():
        asked = ask(user_id, request, waiting=False)
    try:
        return _answer(asked, request)
    except Refused:
        asked.delete()
        raise


@workers.task(workers.Queue.SEARCH)
def finish(run_id: str) -> None:
    """Do a widget's search, unless a later keystroke has replaced it."""
    if asked := Run.objects.filter(pk=run_id, waiting=True).first():
        try:
            _answer(asked, SearchRequest.checked(**asked.request))
        except Refused as refusal:
            close(asked, refusal=str(refusal))


def _answer(asked: Run, request: SearchRequest) -> SearchState:
    # Imported late, because the web process has no use for LangGraph or SciPy.
    from . import graph

    state = graph.run(asked.user_id, request)
    state.query.query_id = str(asked.pk)
    for alert in health.alerts(state):
        details = {"type": alert.type, "severity": alert.severity, "advice": " ".join(alert.recommendations)}
        row, _ = Alert.objects.get_or_create(
            collection=request.collection, message=alert.message, defaults=details
        )
        Alert.objects.filter(pk=row.pk).update(count=F("count") + 1, last_seen=timezone.now())
    close(
        asked,
        result_count=len(results_of(state)),
        milliseconds=state.metadata.performance.total_execution_time,
        timings=state.metadata.performance.node_timings,
        degraded=bool(state.errors),
        compressed=storage.compress(state),
    )
    return state


@unflushed()
def close(asked: Run, **outcome: object) -> None:
    """Stores nothing if the run was deleted or closed meanwhile."""
    stored = Run.objects.filter(pk=asked.pk, waiting=asked.waiting).update(waiting=False, **outcome)
    if stored and asked.waiting:
        notify(asked.user_id, TOPIC)


def forget(user_ids: Iterable[UserId], collection: str) -> None:
    """Delete these users' searches of a collection. A widget that showed one searches again."""
    doomed = Run.objects.filter(user_id__in=user_ids, collection=collection)
    for user_id in set(doomed.values_list("user", flat=True)):
        notify(user_id, TOPIC)
    doomed.delete()


def prune() -> None:
    cutoff = timezone.now() - timedelta(days=options().SEARCH_RUN_DAYS)
    Run.objects.filter(created_at__lt=cutoff).delete()
    Alert.objects.filter(last_seen__lt=cutoff).delete()
    numbered = Run.objects.annotate(age=Window(RowNumber(), partition_by="user", order_by="-created_at"))
    Run.objects.filter(pk__in=numbered.filter(age__gt=options().SEARCH_RUNS_PER_USER).values("pk")).delete()


@workers.awaitable_task(workers.Queue.SEARCH)
def search_as_json(user_id: UserId, request: dict[str, object]) -> dict[str, object]:
    """`request` is a `SearchRequest` as JSON. The reply is that of `POST /api/search`."""
    state = run(user_id, SearchRequest.checked(**request))
    return {
        "results": [result.model_dump() for result in results_of(state)],
        "notices": notices_of(state),
        "summary": describe(state),
        "state": state.model_dump(),
    }


@workers.task(workers.Queue.BULK)
def warm(name: str | None = None) -> None:
    """Build a catalog's index in memory, or the latest catalogs', so that no search waits for it."""
    from . import graph

    catalogs = Collection.objects.filter(name=name) if name else Collection.objects.order_by("-updated_at")
    for catalog in catalogs[:WARMED_CATALOGS]:
        graph.run(None, SearchRequest(query="ready", collection=catalog.name))
