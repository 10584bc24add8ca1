"""Conversion to and from the two older JSON shapes of a search state, "main" and "enhanced"."""

from collections.abc import Callable
from contextlib import suppress
from copy import deepcopy
from typing import Any

from pydantic import ValidationError

from . import Migration, SearchState

Json = dict[str, Any]

MAIN_SIGNALS = ("nerResults", "resolvedToolNames", "fuzzyMatches")
# A converted state keeps its source under this key of `query.context`. The older shapes allow fields that
# the unified one has no place for, and converting back must not lose them.
SOURCE = "legacy"


def _intent(intent: Json) -> Json:
    confidence = intent.get("confidence")
    return {
        "primaryIntent": intent.get("primaryIntent", "search"),
        "confidence": {"overall": confidence, "intent": confidence, "entities": confidence},
        "intentType": "search" if intent.get("searchType") == "tool_name" else "other",
        "complexity": "moderate",
        "requiresContext": True,
        "searchStrategy": "hybrid",
    }


def _from(old: Json, graph: str) -> SearchState:
    return SearchState.model_validate(
        {
            "query": {"originalQuery": old.get("query"), "context": {SOURCE: deepcopy(old)}},
            "signals": old.get("extractionSignals"),
            "intent": _intent(old["intent"]) if old.get("intent") else None,
            "metadata": {"migration": Migration(from_graph=graph), "configuration": {"profile": "basic"}},
        }
    )


def from_main(old: Json) -> SearchState:
    return _from(old, "main.graph")


def from_enhanced(old: Json) -> SearchState:
    """A part whose contents do not fit the unified types is left unset."""
    state = _from(old, "enhanced.graph")
    parts: dict[str, Json] = {
        "nlpResults": {"signals": (old.get("extractionSignals") or {}) | (old.get("nlpResults") or {})},
        "vectorSearchState": {"execution": old.get("vectorSearchState")},
        "executionPlan": {"planning": old.get("executionPlan")},
        "mergedResults": {
            "results": {"mergingStrategy": "hybrid", "mergedResults": old.get("mergedResults")}
        },
        "performanceMetrics": {
            "metadata": dict(state.metadata) | {"performance": old.get("performanceMetrics")}
        },
    }
    for name in parts.keys() & old.keys():
        with suppress(ValidationError):
            state = SearchState.model_validate(dict(state) | parts[name])
    return state


def _main(state: SearchState) -> Json:
    old: Json = {"query": state.query.original_query}
    if state.signals:
        old["extractionSignals"] = {name: state.signals.model_dump()[name] for name in MAIN_SIGNALS}
    if intent := state.intent:
        old["intent"] = {
            "primaryIntent": intent.primary_intent,
            "confidence": intent.confidence.overall,
            "searchType": "tool_name" if intent.intent_type == "search" else intent.intent_type,
        }
    return old


def _enhanced(state: SearchState) -> Json:
    unified = state.model_dump()
    added = {
        "nlpResults": {
            name: part for name, part in (unified["signals"] or {}).items() if name not in MAIN_SIGNALS
        },
        "vectorSearchState": unified["execution"],
        "executionPlan": unified["planning"],
        "mergedResults": unified["results"] and unified["results"]["mergedResults"],
        "performanceMetrics": unified["metadata"]["performance"],
    }
    return _main(state) | {name: part for name, part in added.items() if part not in (None, {})}


def _to(
    state: SearchState, write: Callable[[SearchState], Json], read: Callable[[Json], SearchState]
) -> Json:
    """A converted state gives its source, with the fields that have changed since."""
    source = state.query.context.get(SOURCE) or {}
    converted = write(read(source)) if source else {}
    return source | {name: part for name, part in write(state).items() if part != converted.get(name)}


def to_main(state: SearchState) -> Json:
    return _to(state, _main, from_main)


def to_enhanced(state: SearchState) -> Json:
    return _to(state, _enhanced, from_enhanced)
