"""Several rankings as one. Every score is between 0 and 1."""

from collections import defaultdict
from collections.abc import Callable

from ..state.retrieval import Merging
from .execution import PHRASE
from .work import Ranking

RRF_K = 60
FUSION_SHARE = 0.15


def weighted_average(rankings: list[Ranking]) -> dict[int, float]:
    """Scores are not rescaled to each query's best, so a retriever that found little counts for little."""
    total = sum(ranking.weight for ranking in rankings) or 1
    merged: dict[int, float] = defaultdict(float)
    for ranking in rankings:
        for row, score in ranking.scores.items():
            merged[row] += ranking.weight * max(score, 0) / total
    return merged


def _fuse(rankings: list[Ranking]) -> dict[int, float]:
    merged: dict[int, float] = defaultdict(float)
    for ranking in rankings:
        for rank, row in enumerate(ranking.order(), 1):
            merged[row] += (RRF_K + 1) / (RRF_K + rank) / len(rankings)
    return merged


def reciprocal_rank_fusion(rankings: list[Ranking]) -> dict[int, float]:
    return _fuse([ranking for ranking in rankings if ranking.weight and ranking.source != PHRASE])


def hybrid(rankings: list[Ranking]) -> dict[int, float]:
    """The weighted average, lifted where single facets agree on a record's rank."""
    fused = _fuse(rankings)
    return {
        row: score * (1 - FUSION_SHARE + FUSION_SHARE * fused[row])
        for row, score in weighted_average(rankings).items()
    }


METHODS: dict[Merging, Callable[[list[Ranking]], dict[int, float]]] = {
    "weighted-average": weighted_average,
    "reciprocal-rank-fusion": reciprocal_rank_fusion,
    "hybrid": hybrid,
}
