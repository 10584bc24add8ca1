"""The rankings merged into one list without duplicates, with the reason for each result."""

from collections import defaultdict
from collections.abc import Iterator

from samepage_core.english import text

from ..catalog.entries import Entry
from ..index.sources import WHOLE
from ..state import SearchState, Stopwatch
from ..state.retrieval import Deduplication, Merging, Result, Results
from . import planning, quality
from .execution import KEYWORDS, PHRASE
from .work import Ranking, Work

ENOUGH = 5
DESCRIPTION_CHARS = 600
PINNED_SCORE = 1.0
CLOSE = 0.3
SHOWN_WORDS = 6
RRF_K = 60
FUSION_SHARE = 0.15


def _weighted_average(rankings: list[Ranking]) -> dict[int, float]:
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


def _merge(rankings: list[Ranking], method: Merging) -> dict[int, float]:
    """Every score is between 0 and 1."""
    if method == "reciprocal-rank-fusion":
        return _fuse([ranking for ranking in rankings if ranking.weight and ranking.source != PHRASE])
    merged = _weighted_average(rankings)
    if method == "hybrid":
        # Lifted where single facets agree on a record's rank.
        for row, agreement in _fuse(rankings).items():
            merged[row] *= 1 - FUSION_SHARE + FUSION_SHARE * agreement
    return merged


def _relevant(work: Work) -> set[int]:
    """Rows that have a word of the query or are near its meaning. Each widening halves the bar."""
    # A query of constraints alone asks for whatever satisfies them.
    browsing = not work.reading.subject() and work.context_vector is None
    floor = -1 if browsing else work.settings.min_similarity / 2**work.widenings
    rankings = [ranking for ranking in work.rankings if ranking.weight and ranking.plan != planning.WISHES]
    return {
        row
        for ranking in rankings
        for row, score in ranking.scores.items()
        if ranking.source != WHOLE or score >= floor
    }


def _reasons(work: Work, row: int) -> Iterator[str]:
    index, reading = work.source.index, work.reading
    if row in reading.pinned:
        yield "Named in the query"
    words = text.content_words(work.corrected or reading.subject())
    stems = dict(zip(text.stems(words), words, strict=True))
    if found := [word for stem, word in stems.items() if index.keywords.has(row, stem)]:
        yield f"Has {', '.join(f'“{word}”' for word in found[:SHOWN_WORDS])}"
    semantic = [
        item for item in work.rankings if item.source not in (KEYWORDS, PHRASE) and row in item.scores
    ]
    if best := max(semantic, key=lambda item: (item.source != WHOLE, item.scores[row]), default=None):
        near = "Close" if best.scores[row] >= CLOSE else "Loosely related"
        if best.plan == planning.RELATED and row not in reading.pinned:
            models = (reading.referenced or reading.pinned)[:3]
            yield f"Resembles {text.listing([index.names[other] for other in models])}"
        elif reading.subject() and row not in reading.pinned:
            yield f"{near} in meaning" + (f" ({best.source})" if best.source != WHOLE else "")
    if met := [constraint.label for constraint, _ in reading.filters if constraint.field != "reference"]:
        yield f"Meets {', '.join(met)}"


def _result(work: Work, row: int, entry: Entry, score: float, rank: int) -> Result:
    metadata = entry.model_dump(
        exclude={"id", "name", "description", "url", "examples"}, exclude_defaults=True
    )
    return Result(
        id=entry.id,
        title=entry.name,
        description=entry.description[:DESCRIPTION_CHARS] or None,
        url=entry.url or None,
        score=round(score, 4),
        sources=list(dict.fromkeys(ranking.source for ranking in work.rankings if row in ranking.scores)),
        rank=rank,
        metadata=metadata | ({"pinned": True} if row in work.reading.pinned else {}),
        reasons=list(_reasons(work, row)),
    )


def _distinct(work: Work, rows: list[int]) -> tuple[dict[int, Entry], int]:
    """The best rows that differ in name, text or address, and how many repeats were passed over."""
    kept: dict[tuple[str, ...], tuple[int, Entry]] = {}
    repeats = 0
    step = work.limit + ENOUGH
    for start in range(0, len(rows), step):
        batch = rows[start : start + step]
        pks = work.source.index.pks[batch].tolist()
        entries = work.source.entries(pks)
        for row, pk in zip(batch, pks, strict=True):
            if not (entry := entries.get(pk)):
                continue
            identity = text.key(entry.name), text.key(entry.description) or entry.url or entry.id, entry.url
            if identity in kept:
                repeats += 1
            kept.setdefault(identity, (row, entry))
            if len(kept) == work.limit:
                return dict(kept.values()), repeats
    return dict(kept.values()), repeats


def run(state: SearchState, work: Work) -> Results:
    watch, method = Stopwatch(), work.settings.merging_strategy
    merged = _merge(work.rankings, method)
    pinned = {row: PINNED_SCORE for row in work.reading.pinned if work.allowed[row]}
    order = sorted(_relevant(work) - pinned.keys(), key=lambda row: (-merged[row], row))
    entries, repeats = _distinct(work, [*pinned, *order])
    scores = merged | pinned
    found = [
        _result(work, row, entry, scores[row], rank) for rank, (row, entry) in enumerate(entries.items(), 1)
    ]
    proposed = sum(len(ranking.scores) for ranking in work.rankings)
    assessment, metrics = quality.assess(work, list(entries), found)
    if state.execution:
        state.execution.quality_metrics = metrics
    return Results(
        merging_strategy=method,
        merged_results=found,
        deduplication_stats=Deduplication(
            original_count=proposed,
            final_count=len(merged) - repeats,
            duplicates_removed=proposed - len(merged) + repeats,
        ),
        quality_assessment=assessment,
        processing_time=watch.total(),
    )


def too_few(state: SearchState, work: Work) -> bool:
    enough = min(work.limit, ENOUGH, int(work.allowed.sum()))
    return state.results is not None and len(state.results.merged_results) < enough
