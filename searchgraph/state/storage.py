"""Keeping a state within its memory limits, and compressing it."""

import zlib
from collections.abc import Iterator

from pydantic_core import to_json

from samepage_core.schemas import Camel

from . import Log, SearchState

MAX_STATE_BYTES = 10 * 1024 * 1024
MAX_FIELD_BYTES = 1024 * 1024
TRIM_THRESHOLD = 0.8


class MemoryCheck(Camel):
    within_limits: bool
    recommendations: list[str]
    urgent: bool


def sizes(state: SearchState) -> dict[str, int]:
    """Bytes of JSON in each field."""
    return {name: len(to_json(value)) for name, value in state if value is not None}


def check_memory(by_field: dict[str, int]) -> MemoryCheck:
    total = sum(by_field.values())
    large = [name for name, size in by_field.items() if size > MAX_FIELD_BYTES]
    advice = [f"Shrink {name}, which is over 1 MB." for name in large]
    if total > MAX_STATE_BYTES * TRIM_THRESHOLD:
        advice.append("Ask for fewer results, or use a profile without full checkpoints.")
    return MemoryCheck(
        within_limits=not large and total <= MAX_STATE_BYTES,
        recommendations=advice,
        urgent=total > MAX_STATE_BYTES,
    )


def _trimmings(state: SearchState) -> Iterator[str]:
    """Give up one kind of detail at each step, the least missed first."""
    for checkpoint in state.metadata.debug.checkpoints:
        checkpoint.state = {}
    yield "checkpoint contents"
    for found in state.execution.results if state.execution else []:
        found.results = []
    for related in state.context.entities if state.context else []:
        related.description, related.attributes = None, {}
    yield "intermediate results"
    merged = state.results.merged_results if state.results else []
    optimized = state.completion.optimized_results if state.completion else []
    for result in [*merged, *optimized]:
        result.description, result.metadata = None, {}
    yield "descriptions and attributes of results"


def fit(state: SearchState) -> None:
    """Trim the state until it is within the limits, and record its size."""
    trimmings = _trimmings(state)
    while check_memory(by_field := sizes(state)).recommendations and (dropped := next(trimmings, None)):
        state.metadata.debug.logs.append(Log(level="warning", message=f"Dropped {dropped} to save memory"))
    state.metadata.performance.memory_usage = sum(by_field.values())


def compress(state: SearchState) -> bytes:
    return zlib.compress(to_json(state), level=1)


def decompress(data: bytes) -> SearchState:
    return SearchState.model_validate_json(zlib.decompress(data))
