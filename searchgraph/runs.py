"""Searching on a user's behalf, and keeping the runs. `search` needs the model, so call it in a worker."""

from datetime import timedelta

from django.db import connection, transaction
from django.db.models import F, Window
from django.db.models.functions import RowNumber
from django.utils import timezone

from samepage_core.errors import Refused
from samepage_core.messaging import workers
from samepage_core.schemas import Camel
from samepage_core.users import User, UserId
from widgets import notify

from .models import PRIVATE, Alert, Collection, Run
from .options import options
from .profiles import STARTER, SearchRequest
from .state import Profile, SearchState, health, storage
from .wording import describe, results_of

__all__ = ["collections", "describe", "results_of", "search"]

TOPIC = "search"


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


def run(user_id: UserId, request: SearchRequest) -> SearchState:
    state = _run_graph(user_id, request)
    with transaction.atomic():
        with connection.cursor() as cursor:
            cursor.execute("SET LOCAL synchronous_commit = off")
        Run.objects.create(
            id=state.query.query_id,
            user_id=user_id,
            collection=request.collection,
            request=request.as_json(),
            **_outcome(state),
        )
    return state


@workers.task(workers.Queue.SEARCH)
def finish(run_id: str) -> None:
    """Do a widget's search, unless a later keystroke has replaced it."""
    waiting = Run.objects.filter(pk=run_id, waiting=True)
    if not (asked := waiting.first()):
        return
    try:
        state = _run_graph(asked.user_id, SearchRequest(**asked.request))
        state.query.query_id = run_id
        outcome = _outcome(state)
    except Refused as refusal:
        outcome = {"refusal": str(refusal)}
    if waiting.update(waiting=False, **outcome):
        notify(asked.user_id, TOPIC)


def _run_graph(user_id: UserId, request: SearchRequest) -> SearchState:
    # Imported late, because the web process has no use for LangGraph or SciPy.
    from . import graph

    state = graph.run(user_id, request)
    for alert in health.alerts(state):
        details = {"type": alert.type, "severity": alert.severity, "advice": " ".join(alert.recommendations)}
        row, _ = Alert.objects.get_or_create(
            collection=request.collection, message=alert.message, defaults=details
        )
        Alert.objects.filter(pk=row.pk).update(count=F("count") + 1, last_seen=timezone.now())
    return state


def _outcome(state: SearchState) -> dict[str, object]:
    performance = state.metadata.performance
    return {
        "result_count": len(results_of(state)),
        "milliseconds": performance.total_execution_time,
        "timings": performance.node_timings,
        "degraded": bool(state.errors),
        "compressed": storage.compress(state),
    }


def prune() -> None:
    cutoff = timezone.now() - timedelta(days=options().SEARCH_RUN_DAYS)
    Run.objects.filter(created_at__lt=cutoff).delete()
    Alert.objects.filter(last_seen__lt=cutoff).delete()
    numbered = Run.objects.annotate(age=Window(RowNumber(), partition_by="user", order_by="-created_at"))
    Run.objects.filter(pk__in=numbered.filter(age__gt=options().SEARCH_RUNS_PER_USER).values("pk")).delete()
