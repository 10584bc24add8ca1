"""Running the plans: each retriever proposes candidates, and then every retriever scores them all."""

from collections import defaultdict
from dataclasses import dataclass

from rag.embeddings import Vectors
from samepage_core.english import text

from ..index.bm25 import Scores
from ..index.sources import WHOLE
from ..state import SearchState, Stopwatch
from ..state.retrieval import ExecutedQuery, Execution, Plan, QueryResults
from . import planning
from .work import Ranking, Work, recovering

KEYWORDS, PHRASE = "keywords", "phrase"
# As a share of the keywords' weight.
PHRASE_WEIGHT = 0.12
LISTED = 10


@dataclass
class Keywords:
    work: Work
    plan: Plan
    milliseconds: float = 0
    approximate = False
    vector = None

    def propose(self, limit: int) -> list[int]:
        self.terms = text.terms(self.plan.queries[0])
        self.scores: Scores = self.work.source.index.keywords.scores(self.terms)
        return self.work.best_rows(self.scores, limit)

    def score(self, rows: list[int]) -> list[Ranking]:
        weight = self.plan.weights[1]
        hits = {row: float(self.scores[row]) for row in rows if self.scores[row]}
        rankings = [Ranking(self.plan.id, KEYWORDS, weight, hits)]
        if len(self.terms) > 1 and self.plan.strategy == "hybrid":
            shares = zip(hits, self.work.source.index.keywords.phrase_shares(self.terms, hits), strict=True)
            phrased = {row: share for row, share in shares if share}
            rankings.append(Ranking(self.plan.id, PHRASE, weight * PHRASE_WEIGHT, phrased))
        return rankings


@dataclass
class Meaning:
    work: Work
    plan: Plan
    milliseconds: float = 0
    approximate: bool = False

    def propose(self, limit: int) -> list[int]:
        work = self.work
        related = work.context_vector if self.plan.id == planning.RELATED else None
        self.vector: Vectors = work.vector(self.plan.queries[0]) if related is None else related
        pks, self.approximate = work.source.nearest(self.vector, work.allowed, limit, work.settings.exact)
        row_of = work.source.index.row_of
        # A record that was added after the index was built has no row.
        return [row_of[pk] for pk in pks if pk in row_of]

    def score(self, rows: list[int]) -> list[Ranking]:
        source = self.work.source
        by_facet: dict[str, dict[int, float]] = defaultdict(dict)
        facets = self.plan.strategy == "multi-vector" or (
            self.plan.strategy == "hybrid" and self.work.settings.facets
        )
        for facet, pk, cosine in source.similarities(self.vector, source.index.pks[rows].tolist(), facets):
            by_facet[facet][source.index.row_of[pk]] = cosine
        return [
            Ranking(self.plan.id, facet, self.plan.weights[0] if facet == WHOLE else 0, scores)
            for facet, scores in by_facet.items()
        ]


def _depth(work: Work) -> int:
    depth = max(work.settings.candidates, 2 * work.limit) * 2**work.widenings
    return min(depth, work.request.hints.resource_limits.max_candidates or depth)


def _report(execution: Execution, retriever: Keywords | Meaning, ranking: Ranking) -> None:
    work = retriever.work
    source = f"{ranking.plan}:{ranking.source}"
    query = retriever.plan.queries[0]
    vector = retriever.vector if work.settings.tracing and ranking.source == WHOLE else None
    execution.queries.append(
        ExecutedQuery(
            query=query,
            vector=None if vector is None else vector.tolist(),
            weight=round(ranking.weight, 4),
            type="semantic" if isinstance(retriever, Meaning) else "keyword",
            source=source,
        )
    )
    names = work.source.index.names
    scores = {row: round(ranking.scores[row], 4) for row in ranking.order()[:LISTED]}
    execution.results.append(
        QueryResults(
            query=query,
            results=[{"title": names[row], "score": score} for row, score in scores.items()],
            execution_time=round(retriever.milliseconds, 2),
            result_count=len(ranking.scores),
            quality=max(scores.values(), default=None),
            source=source,
        )
    )


def _execute(work: Work, plans: list[Plan]) -> Execution:
    watch = Stopwatch()
    retrievers: list[Keywords | Meaning] = [Meaning(work, plan) for plan in plans if plan.weights[0]]
    retrievers += [Keywords(work, plan) for plan in plans if plan.weights[1]]
    kinds = {type(retriever) for retriever in retrievers}
    execution = Execution(execution_strategy="traditional")
    if Meaning in kinds:
        execution.execution_strategy = "hybrid" if Keywords in kinds else "multi-vector"
    rows = {row for row in work.reading.pinned if work.allowed[row]}
    for retriever in retrievers:
        rows.update(retriever.propose(_depth(work)))
        retriever.milliseconds = watch.lap()
    work.rankings = []
    for retriever in retrievers:
        rankings = retriever.score(sorted(rows))
        work.rankings += rankings
        retriever.milliseconds += watch.lap()
        for ranking in rankings:
            _report(execution, retriever, ranking)
    execution.approximate = any(retriever.approximate for retriever in retrievers)
    execution.total_results, execution.total_execution_time = len(rows), watch.total()
    planning.recent_durations.append(watch.total() / len(plans))
    return execution


def run(state: SearchState, work: Work) -> Execution:
    plans = state.planning.plans if state.planning else [planning.primary(work)]
    if not any(error.node == "execution" for error in state.errors):
        with recovering(state, "execution", "used keywords alone"):
            return _execute(work, plans)
    return _execute(work, [planning.primary(work, "traditional")])
