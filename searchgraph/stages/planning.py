"""Which queries to run, by which means, and with what weights."""

from collections import deque
from collections.abc import Iterator
from statistics import fmean, median

from samepage_core.english import text

from ..state import SearchState
from ..state.retrieval import Plan, Planning, PlanValidation
from ..state.understanding import SearchStrategy
from .work import Work

PRIMARY, CORRECTED, RELATED, WISHES = "primary", "corrected", "related", "wishes"
# Beside the query itself, which has 1.
WISHES_WEIGHT = 0.1
CATEGORIES_WEIGHT = 0.15

# Milliseconds that this process's latest plans each took to run.
recent_durations: deque[float] = deque(maxlen=50)


def plan(work: Work, name: str, query: str, weight: float, strategy: SearchStrategy | None = None) -> Plan:
    """Its weights are those of meaning and of keywords."""
    strategy = strategy or work.settings.search_strategy
    meaning = 0 if strategy == "traditional" else weight
    keywords = weight * work.settings.keyword_weight if strategy in ("traditional", "hybrid") else 0
    return Plan(
        id=name,
        strategy=strategy,
        queries=[query],
        weights=[meaning, round(keywords, 4)],
        filters={constraint.label: constraint.matches for constraint, _ in work.reading.filters},
        expected_results=min(work.limit, int(work.allowed.sum())),
    )


def primary(work: Work, strategy: SearchStrategy | None = None) -> Plan:
    return plan(work, PRIMARY, work.reading.subject() or work.request.query, 1, strategy)


def _plans(work: Work, expand: bool) -> Iterator[Plan]:
    reading = work.reading
    related = work.context_vector is not None
    if reading.subject() or not related:
        yield primary(work)
    if work.corrected:
        yield plan(work, CORRECTED, work.corrected, 1)
    if related:
        yield plan(work, RELATED, work.related_words, 1)
    if reading.nudges and reading.subject():
        yield plan(work, WISHES, ", ".join(reading.nudges), WISHES_WEIGHT, "traditional")
    if expand and not related:
        semantic = reading.signals.semantic_signals
        near = ", ".join(item.category for item in semantic.classifications) if semantic else ""
        if words := near or work.related_words:
            yield plan(work, "categories", words, CATEGORIES_WEIGHT, "traditional")


def _validate(work: Work, candidate: Plan) -> PlanValidation:
    meaning, keywords = candidate.weights
    known = any(term in work.source.index.keywords.terms for term in text.terms(candidate.queries[0]))
    checks = []
    if meaning:
        checks.append((work.has_vectors, "The collection has no vectors yet"))
    if keywords:
        checks.append((known, "No record has any of these words"))
    passed = sum(ok for ok, _ in checks)
    issues = [issue for ok, issue in checks if not ok]
    return PlanValidation(
        plan_id=candidate.id, valid=passed > 0, issues=issues, score=passed / max(len(checks), 1)
    )


def run(state: SearchState, work: Work) -> Planning:
    wanted = ("optimal", "multi-strategy", "fallback")
    preferred = next((name for name in state.optimization_hints.prefer_strategies if name in wanted), None)
    plans = list(_plans(work, work.settings.expansion or preferred == "multi-strategy"))
    if preferred == "optimal":
        plans = plans[:1]
    checks = [_validate(work, candidate) for candidate in plans]
    valid = [candidate for candidate, check in zip(plans, checks, strict=True) if check.valid]
    planning = Planning(
        chosen_strategy="multi-strategy" if len(valid) > 1 else "optimal",
        plans=valid,
        validation_results=checks,
        confidence=round(fmean(check.score for check in checks), 3),
    )
    reason = f"Plans: {', '.join(candidate.id for candidate in valid)}"
    if preferred == "fallback" or not valid or not work.has_vectors:
        planning.chosen_strategy = "fallback"
        planning.plans = [plan(work, item.id, item.queries[0], 1, "traditional") for item in plans[:2]]
        reason = "A hint asked for it" if preferred == "fallback" else ". ".join(checks[0].issues)
    if durations := list(recent_durations):
        planning.estimated_execution_time = round(median(durations) * len(planning.plans), 2)
    work.decide("planning", planning.chosen_strategy.capitalize(), reason)
    return planning
