"""What kind of answer the query wants, and how sure that is."""

import re
from collections.abc import Iterator
from typing import Literal

from samepage_core.english import text

from ..state import SearchState
from ..state.understanding import Confidence, Intent, Signals
from .quality import mean
from .work import Work

_RECOMMEND = re.compile(r"\b(?:best|recommend\w*|suggest\w*|should i|top \d+)\b", re.I)
_ASK = re.compile(r"\s*(?:what (?:is|are|does)|who|how|why|when|tell me about|explain)\b", re.I)
MODERATE_PARTS = 2
TYPES: dict[str, Literal["comparison", "recommendation", "information", "search"]] = {
    "compare": "comparison",
    "find_alternative": "recommendation",
    "recommend": "recommendation",
    "learn": "information",
}


def _intents(query: str, signals: Signals, work: Work) -> Iterator[str]:
    """The most particular first."""
    if signals.comparative_signals.comparison_type == "versus":
        yield "compare"
    elif work.reading.pinned:
        yield "look_up"
    if signals.reference_signals.has_references:
        yield "find_alternative"
    if _RECOMMEND.search(query):
        yield "recommend"
    if _ASK.match(query):
        yield "learn"
    if any(constraint.field != "reference" for constraint in signals.constraints):
        yield "filter"


def _confidence(signals: Signals, work: Work, rivals: int) -> Confidence:
    terms = text.terms(work.reading.subject())
    understood = [float(constraint.applied) for constraint in signals.constraints]
    parts = {
        "intent": round(1 / max(rivals, 1), 3),
        "entities": mean([name.confidence for name in signals.resolved_tool_names] + understood),
        "semantic": signals.semantic_signals.semantic_score if signals.semantic_signals else None,
        "contextual": mean([float(term in work.source.index.keywords.terms) for term in terms]),
    }
    return Confidence(overall=mean(parts.values()), **parts)


def _complexity(signals: Signals, work: Work) -> Literal["simple", "moderate", "complex"]:
    parts = len(signals.constraints) + len(signals.comparative_signals.entities)
    if not work.reading.short:
        parts += 1
    if parts > MODERATE_PARTS:
        return "complex"
    return "moderate" if parts else "simple"


def run(state: SearchState, work: Work) -> Intent:
    signals = work.reading.signals
    primary, *secondary = list(_intents(state.query.original_query, signals, work)) or ["discover"]
    kinds = {TYPES[name] for name in (primary, *secondary) if name in TYPES}
    work.decide(
        "intent",
        primary.replace("_", " ").capitalize(),
        f"{len(signals.ner_results)} phrases were recognised",
    )
    return Intent(
        primary_intent=primary,
        secondary_intents=secondary,
        confidence=_confidence(signals, work, len(kinds)),
        intent_type=TYPES.get(primary, "search"),
        complexity=_complexity(signals, work),
        requires_context=bool(work.reading.referenced or work.reading.pinned),
        search_strategy=work.settings.search_strategy,
    )
