from django.dispatch import receiver

from samepage_core import upkeep
from samepage_core.messaging import workers
from samepage_core.messaging.workers import Queue, awaitable_task
from samepage_core.users import UserId

from . import passages, states
from .models import Passage


@awaitable_task(Queue.SEARCH)
def search_states(user_id: UserId, query: str, scope: str, limit: int) -> list[dict[str, object]]:
    search = states.search_history if scope == "history" else states.search_current
    hits = search(user_id, query, limit)
    return [{**hit.passage.meta, "timestamp": hit.passage.at, "score": hit.score} for hit in hits]


@receiver(upkeep.sweep)
def sweep(**kwargs: object) -> None:
    if Passage.objects.filter(pending__isnull=False).exists():
        workers.send(passages.embed_pending)
