"""Keeping widget summaries and their history searchable."""

from django.db.models import CharField, Max, QuerySet
from django.db.models.functions import Cast
from django.dispatch import receiver

from samepage_core.english import failure
from samepage_core.messaging.workers import Queue, awaitable_task
from samepage_core.users import UserId
from uistate import signals
from uistate.models import Event, HistoryEntry, Kind, Snapshot, WidgetState

from . import embeddings, passages
from .models import Passage

# "Rate-limited" is not near "problem" in meaning. A query nearer to failure than this lifts troubled states.
UNRELATED = 0.3


def _passage(snapshot: Snapshot, source: str, key: int | None) -> Passage:
    trouble = [problem["message"] for problem in snapshot.problems]
    if snapshot.error:
        trouble.append(snapshot.shared_error)
    lead = f"Problem: {'; '.join(trouble[:3])}. " if trouble else ""
    return Passage(
        user_id=snapshot.user_id,
        source=source,
        key=str(key),
        title=snapshot.label,
        text=lead + snapshot.summary,
        at=snapshot.at,
        meta={
            "widgetType": snapshot.widget_type,
            "widgetInstanceId": snapshot.instance,
            "tab": str(snapshot.tab_key),
            "summary": snapshot.summary,
            "troubled": bool(trouble),
        },
    )


@receiver(signals.states_changed)
def index_states(changes: list[Event], **kwargs: object) -> None:
    shown = (Kind.CREATED, Kind.UPDATED, Kind.DELETED)
    latest = {change.state_id: change for change in changes if change.kind in shown}.values()
    passages.remove_many(passages.STATE, [(c.user_id, c.state_id) for c in latest if c.kind == Kind.DELETED])
    passages.put([_passage(c, passages.STATE, c.state_id) for c in latest if c.kind != Kind.DELETED])


@receiver(signals.history_recorded)
def index_history(entries: list[HistoryEntry], **kwargs: object) -> None:
    passages.put([_passage(e, passages.HISTORY, e.pk) for e in entries if e.kind != Kind.DELETED])


@receiver(signals.history_erasing)
def forget_history(entries: QuerySet[HistoryEntry], **kwargs: object) -> None:
    passages.remove_many(passages.HISTORY, entries.values_list("user_id", "id"))


def _rank(own: QuerySet[Passage], query: str, limit: int) -> list[passages.Hit]:
    hits = passages.nearest(own, query, limit)
    asked, *trouble = embeddings.embed([query, *failure.PHRASES])
    concern = (max(float(asked @ vector) for vector in trouble) - UNRELATED) / (1 - UNRELATED)
    if concern <= 0:
        return hits
    lifted = [
        passages.Hit(hit.passage, hit.score + (1 - hit.score) * concern)
        for hit in passages.nearest(own.filter(meta__troubled=True), query, limit)
    ]
    merged = {hit.passage.pk: hit for hit in hits + lifted}
    return sorted(merged.values(), key=lambda hit: -hit.score)[:limit]


def search_current(user_id: UserId, query: str, limit: int) -> list[passages.Hit]:
    live = WidgetState.objects.live().filter(user_id=user_id).values(text=Cast("id", CharField()))
    return _rank(Passage.objects.filter(user_id=user_id, source=passages.STATE, key__in=live), query, limit)


def search_history(user_id: UserId, query: str, limit: int) -> list[passages.Hit]:
    """History repeats itself, and only the latest entry with each text is compared."""
    own = Passage.objects.filter(user_id=user_id, source=passages.HISTORY, pending=None)
    latest = own.values("text").annotate(latest=Max("id")).values("latest")
    return _rank(Passage.objects.filter(pk__in=latest), query, limit)


@awaitable_task(Queue.SEARCH)
def search_states(user_id: UserId, query: str, scope: str, limit: int) -> list[dict[str, object]]:
    search = search_history if scope == "history" else search_current
    hits = search(user_id, query, limit)
    return [{**hit.passage.meta, "timestamp": hit.passage.at, "score": hit.score} for hit in hits]
