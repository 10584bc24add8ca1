"""Recent searches of this worker, up to their merged results. Personalisation always runs afresh."""

import threading
from collections.abc import Hashable

from cachetools import TTLCache
from django.dispatch import receiver
from pydantic import TypeAdapter

from samepage_core import upkeep

from .. import query
from ..state import STAGES, SearchState
from ..state.retrieval import Decision
from .work import Work

MEGABYTES = 16
SECONDS = 300
PARTS = STAGES[:-1]

_Entry = TypeAdapter(tuple[SearchState, list[Decision]])
_guard = threading.Lock()
_recent: TTLCache[Hashable, bytes] = TTLCache(MEGABYTES * 2**20, SECONDS, getsizeof=len)


def _key(work: Work) -> Hashable:
    return str(work.user_id), work.source.version, work.source.model, work.request.model_dump_json()


def restore(state: SearchState, work: Work) -> None:
    with _guard:
        kept = _recent.get(_key(work))
    if kept:
        earlier, work.decisions = _Entry.validate_json(kept)
        state.query.processed_query = earlier.query.processed_query
        for name in PARTS:
            setattr(state, name, getattr(earlier, name))
        # Completion explains filters by their masks, which are quicker to compute than to keep.
        work.reading = query.read(state.query.original_query, work.source.index, work.source.private)
        work.reading.signals.fuzzy_matches = earlier.signals.fuzzy_matches if earlier.signals else []
        work.cached = True
        work.decide(
            "cache", "Reused an earlier search", "You ran it in the last five minutes, on the same records"
        )


def keep(state: SearchState, work: Work) -> None:
    parts = SearchState(query=state.query, **{name: getattr(state, name) for name in PARTS})
    entry = _Entry.dump_json(
        (parts, [decision for decision in work.decisions if decision.step != "completion"])
    )
    if len(entry) < _recent.maxsize:
        with _guard:
            _recent[_key(work)] = entry


@receiver(upkeep.sweep)
def expire(**kwargs: object) -> None:
    with _guard:
        _recent.expire()
