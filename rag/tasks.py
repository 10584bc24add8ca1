from typing import Any

from django.dispatch import receiver

from samepage_core import upkeep
from samepage_core.messaging import workers
from samepage_core.messaging.workers import Queue, awaitable_task

from . import passages, states
from .models import Passage


@awaitable_task(Queue.SEARCH)
def search_states(user_id: Any, query: str, scope: str, limit: int) -> list[dict[str, Any]]:
    search = states.search_history if scope == "history" else states.search_current
    hits = search(user_id, query, limit)
    return [{**hit.passage.meta, "timestamp": hit.passage.at, "score": hit.score} for hit in hits]


@receiver(upkeep.sweep)
def sweep(**kwargs: Any) -> None:
    if Passage.objects.filter(pending__isnull=False).exists():
        workers.send(passages.embed_pending)
