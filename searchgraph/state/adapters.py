"""Conversion to and from the two older JSON shapes of a search state, "main" and "enhanced"."""

from typing import Any

from . import Metadata, Migration, SearchState

Json = dict[str, Any]

MAIN_SIGNALS = ("nerResults", "resolvedToolNames", "fuzzyMatches")
# Where each field that the enhanced shape adds lives in the unified state.
ENHANCED = {
    "vectorSearchState": ("execution",),
    "executionPlan": ("planning",),
    "mergedResults": ("results", "mergedResults"),
    "performanceMetrics": ("metadata", "performance"),
}
# What a unified state has no place for is kept under this key of `query.context`, so that nothing is lost.
KEPT = "legacy"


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


def _unified(old: Json, graph: str, read: set[str]) -> Json:
    kept = {
        key: value for key, value in old.items() if key not in {"query", "extractionSignals", "intent", *read}
    }
    if intent := old.get("intent"):
        kept["intent"] = {
            key: value for key, value in intent.items() if key not in ("primaryIntent", "confidence")
        }
    return {
        "query": {"originalQuery": old.get("query"), "context": {KEPT: kept}},
        "signals": old.get("extractionSignals"),
        "intent": _intent(intent) if intent else None,
        "metadata": Metadata(migration=Migration(from_graph=graph)).model_dump()
        | {"configuration": {"profile": "basic"}},
    }


def from_main(old: Json) -> SearchState:
    return SearchState.model_validate(_unified(old, "main.graph", set()))


def from_enhanced(old: Json) -> SearchState:
    state = _unified(old, "enhanced.graph", {"nlpResults", *ENHANCED})
    if nlp := old.get("nlpResults"):
        state["signals"] = (state["signals"] or {}) | nlp
    if old.get("mergedResults") is not None:
        state["results"] = {"mergingStrategy": "hybrid"}
    for name, (*parents, field) in ENHANCED.items():
        if old.get(name) is not None:
            (state[parents[0]] if parents else state)[field] = old[name]
    return SearchState.model_validate(state)


def _signals(state: SearchState) -> Json:
    return state.signals.model_dump(exclude_unset=bool(state.metadata.migration)) if state.signals else {}


def to_main(state: SearchState) -> Json:
    kept = state.query.context.get(KEPT, {})
    old = {**kept, "query": state.query.original_query}
    if state.signals:
        old["extractionSignals"] = {
            name: value for name, value in _signals(state).items() if name in MAIN_SIGNALS
        }
    if intent := state.intent:
        search_type = "tool_name" if intent.intent_type == "search" else intent.intent_type
        old["intent"] = {
            "primaryIntent": intent.primary_intent,
            "confidence": intent.confidence.overall,
            **kept.get("intent", {"searchType": search_type}),
        }
    return old


def to_enhanced(state: SearchState) -> Json:
    old = to_main(state)
    if nlp := {name: value for name, value in _signals(state).items() if name not in MAIN_SIGNALS}:
        old["nlpResults"] = nlp
    # A converted state gives back only the fields that it was given.
    unified = state.model_dump(exclude_unset=bool(state.metadata.migration))
    for name, (*parents, field) in ENHANCED.items():
        if (value := ((unified.get(parents[0]) or {}) if parents else unified).get(field)) is not None:
            old[name] = value
    return old
