"""Validation, metrics and alerts for a finished state."""

from collections.abc import Iterator
from typing import Literal

from pydantic import Field
from pydantic_core import to_json

from samepage_core.schemas import Camel

from . import STAGES, SearchState, Stopwatch, now
from .storage import MAX_STATE_BYTES, check_memory, sizes

SLOW_SEARCH_MS = 5000
SLOW_CREATION_MS = 100
LARGE_STATE_BYTES = MAX_STATE_BYTES // 2
NEEDS = {"intent": "signals", "context": "signals", "results": "execution", "completion": "results"}


class Issue(Camel):
    field: str
    message: str
    severity: Literal["error", "warning", "info"]
    advice: str


class Validation(Camel):
    valid: bool
    errors: list[Issue]
    recommendations: list[str]


class Size(Camel):
    total: int
    by_field: dict[str, int]


class Durations(Camel):
    creation_time: float | None
    update_time: float
    serialization_time: float
    deserialization_time: float


class Quality(Camel):
    completeness: float
    consistency: float
    accuracy: float | None


class Metrics(Camel):
    size: Size
    performance: Durations
    quality: Quality


class Alert(Camel):
    type: Literal["performance", "quality", "size", "consistency"]
    severity: Literal["low", "medium", "high", "critical"]
    message: str
    recommendations: list[str]
    timestamp: int = Field(default_factory=now)


def _inconsistencies(state: SearchState) -> list[Issue]:
    return [
        Issue(
            field=stage, message=f"{stage} requires {need}", severity="warning", advice=f"Run {need} first."
        )
        for stage, need in NEEDS.items()
        if getattr(state, stage) and not getattr(state, need)
    ]


def validate(state: SearchState) -> Validation:
    issues = _inconsistencies(state)
    if not state.query.original_query.strip():
        message = "The query is empty"
        issues.append(
            Issue(field="query.originalQuery", message=message, severity="error", advice="Type a query.")
        )
    if state.metadata.performance.total_execution_time > SLOW_SEARCH_MS:
        field, advice = "performance.totalExecutionTime", "Look for the slowest stage in nodeTimings."
        issues.append(
            Issue(field=field, message="The search took over 5 s", severity="warning", advice=advice)
        )
    valid = all(issue.severity != "error" for issue in issues)
    return Validation(valid=valid, errors=issues, recommendations=[issue.advice for issue in issues])


def metrics(state: SearchState) -> Metrics:
    watch = Stopwatch()
    encoded = to_json(state)
    serialization = watch.lap()
    SearchState.model_validate_json(encoded)
    timings = state.metadata.performance.node_timings
    durations = Durations(
        deserialization_time=watch.lap(),
        serialization_time=serialization,
        creation_time=timings.get("start"),
        update_time=round(sum(timings.get(stage, 0) for stage in STAGES), 2),
    )
    quality = Quality(
        completeness=round(100 * sum(getattr(state, stage) is not None for stage in STAGES) / len(STAGES), 1),
        consistency=1 - len(_inconsistencies(state)) / len(NEEDS),
        accuracy=state.intent.confidence.overall if state.intent else None,
    )
    by_field = sizes(state)
    return Metrics(
        size=Size(total=sum(by_field.values()), by_field=by_field), performance=durations, quality=quality
    )


def alerts(state: SearchState) -> Iterator[Alert]:
    performance = state.metadata.performance
    if performance.total_execution_time > SLOW_SEARCH_MS:
        advice = ["Look for the slowest stage.", "Check the load on the worker."]
        yield Alert(
            type="performance", severity="high", message="A search took over 5 s.", recommendations=advice
        )
    elif performance.node_timings.get("start", 0) > SLOW_CREATION_MS:
        message = "Preparing a search took over 100 ms."
        advice = [
            "This is normal once after a collection changes. If it lasts, raise SEARCH_INDEX_MEGABYTES."
        ]
        yield Alert(type="performance", severity="medium", message=message, recommendations=advice)
    if performance.memory_usage > LARGE_STATE_BYTES:
        advice = check_memory(sizes(state)).recommendations or ["Ask for fewer results."]
        yield Alert(
            type="size", severity="high", message="A search state is over 5 MB.", recommendations=advice
        )
    for error in state.errors:
        yield Alert(
            type="quality",
            severity="high" if error.recovered else "critical",
            message=f"The {error.node} stage failed.",
            recommendations=["Read the worker's log."],
        )
    for issue in _inconsistencies(state):
        yield Alert(type="consistency", severity="low", message=issue.message, recommendations=[issue.advice])
