"""What the stages of one search share beside its state: its source, and results too bulky to keep."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import cached_property
from traceback import format_tb

import numpy as np

from rag import embeddings
from rag.embeddings import Vectors
from samepage_core.english import text
from samepage_core.users import UserId

from ..catalog.vectors import unit
from ..index.bm25 import Scores
from ..index.memory import Mask
from ..index.sources import Source
from ..profiles import SearchRequest, Settings
from ..query.reading import Reading
from ..state import SearchState, StageError, Stopwatch
from ..state.retrieval import Decision

logger = logging.getLogger(__name__)

# A request's courtesies pull its vector off the subject, so its bare content words get a share.
CONTENT_SHARE = 0.15


@dataclass
class Ranking:
    """One retriever's scores, by row. One with no weight only explains, or takes part in rank fusion."""

    plan: str
    source: str
    weight: float
    scores: dict[int, float]

    def order(self) -> list[int]:
        return sorted(self.scores, key=lambda row: (-self.scores[row], row))


@dataclass
class Work:
    user_id: UserId | None
    request: SearchRequest
    settings: Settings
    source: Source
    watch: Stopwatch
    corrected: str = ""
    context_vector: Vectors | None = None
    related_words: str = ""
    rankings: list[Ranking] = field(default_factory=list)
    widenings: int = 0
    decisions: list[Decision] = field(default_factory=list)
    cached: bool = False

    @cached_property
    def reading(self) -> Reading:
        """Until the signals stage replaces it, nothing is understood."""
        return Reading(self.request.query, self.source.index)

    @cached_property
    def allowed(self) -> Mask:
        return self.source.index.passing(mask for _, mask in self.reading.filters)

    @cached_property
    def has_vectors(self) -> bool:
        return self.source.has_vectors()

    @property
    def limit(self) -> int:
        return min(self.request.limit, self.request.hints.resource_limits.max_results or self.request.limit)

    @property
    def out_of_time(self) -> bool:
        most = self.request.hints.resource_limits.max_execution_time
        return most is not None and self.watch.total() > most

    def vector(self, query: str) -> Vectors:
        whole, content = embeddings.embed(
            [query, " ".join(text.content_words(query)) or query], self.source.model
        )
        return unit((1 - CONTENT_SHARE) * whole + CONTENT_SHARE * content)

    def best_rows(self, scores: Scores, limit: int) -> list[int]:
        """Among those that have a score and pass the filters."""
        rows = np.flatnonzero(scores * self.allowed)
        return rows[np.argsort(-scores[rows], kind="stable")[:limit]].tolist()

    def decide(self, step: str, decision: str, reasoning: str) -> None:
        self.decisions.append(Decision(step=step, decision=decision, reasoning=reasoning))


@contextmanager
def recovering(state: SearchState, node: str, strategy: str | None) -> Iterator[None]:
    """Go on after a failure. `strategy` tells the user how; without one the search has no answer."""
    try:
        yield
    except Exception as error:
        # Without its message, which may quote the query or a note.
        kind, stack = type(error).__name__, "".join(format_tb(error.__traceback__))
        logger.error("The %s stage of a search failed with %s\n%s", node, kind, stack)
        state.errors.append(
            StageError(node=node, error=kind, recovered=bool(strategy), recovery_strategy=strategy)
        )
