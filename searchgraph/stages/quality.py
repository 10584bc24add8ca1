"""Measures of a result list. One that the records give no evidence for is None."""

import re
from collections.abc import Iterable
from datetime import date
from itertools import combinations
from statistics import fmean

from samepage_core.english import text

from ..index.sources import WHOLE
from ..state.retrieval import QualityAssessment, QualityMetrics, Result
from .work import Work

ASSESSED = 10
HALF_LIFE_DAYS = 365
_CHANGED = re.compile(r"updated|modified|published|date", re.I)


def mean(values: Iterable[float | None]) -> float | None:
    known = [value for value in values if value is not None]
    return round(fmean(known), 3) if known else None


def _diversity(results: list[Result]) -> float | None:
    """How few words two results share, on average."""
    words = [set(text.content_words(f"{result.title} {result.description or ''}")) for result in results]
    return mean([1 - len(a & b) / len(a | b) for a, b in combinations(words, 2) if a | b])


def _freshness(result: Result) -> float | None:
    stamps = [
        str(value)[:10]
        for name, value in result.metadata.get("attributes", {}).items()
        if _CHANGED.search(name)
    ]
    try:
        latest = date.fromisoformat(max(stamps))
    except ValueError:
        return None
    return 0.5 ** (max((date.today() - latest).days, 0) / HALF_LIFE_DAYS)


def assess(work: Work, rows: list[int], results: list[Result]) -> tuple[QualityAssessment, QualityMetrics]:
    rows, results = rows[:ASSESSED], results[:ASSESSED]
    similarity = next((ranking.scores for ranking in work.rankings if ranking.source == WHOLE), {})
    diversity = _diversity(results)
    assessment = QualityAssessment(
        average_relevance=mean([result.score for result in results]),
        result_diversity=diversity,
        confidence=results[0].score if results else None,
    )
    return assessment, QualityMetrics(
        relevance_score=mean([max(similarity[row], 0) for row in rows if row in similarity]),
        diversity_score=diversity,
        freshness_score=mean(map(_freshness, results)),
    )
