"""Recent searches of this worker, up to their merged results. Personalisation always runs afresh."""

from collections.abc import Hashable

from cachetools import TTLCache
from pydantic import TypeAdapter

from samepage_core.services.expiring import Expiring

from .. import query
from ..state import STAGES, SearchState
from ..state.retrieval import Decision
from .work import Work

MEGABYTES = 16
SECONDS = 300
PARTS = STAGES[:-1]

_Entry = TypeAdapter(tuple[SearchState, list[Decision]])
_recent: Expiring[Hashable, bytes] = Expiring(TTLCache(MEGABYTES * 2**20, SECONDS, getsizeof=len))


def _key(work: Work) -> Hashable:
    return str(work.user_id), work.source.version, work.source.model, work.request.model_dump_json()


def restore(state: SearchState, work: Work) -> None:
    if kept := _recent.get(_key(work)):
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
    if len(entry) < _recent.entries.maxsize:
        _recent.put(_key(work), entry)
