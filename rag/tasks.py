from typing import Any

from django.dispatch import receiver

from uistate import signals, workers
from uistate.workers import Queue, awaitable_task, task

from . import passages, states
from .models import Passage


@task(Queue.STATE)
def embed_passages() -> None:
    passages.embed_pending()


@awaitable_task(Queue.SEARCH)
def search_states(user_id: Any, query: str, scope: str, limit: int) -> list[dict[str, Any]]:
    search = states.search_history if scope == "history" else states.search_current
    hits = search(user_id, query, limit)
    return [{**hit.passage.meta, "timestamp": hit.passage.at, "score": hit.score} for hit in hits]


@receiver(signals.sweep)
def sweep(**kwargs: Any) -> None:
    if Passage.objects.filter(pending__isnull=False).exists():
        workers.send(embed_passages)
