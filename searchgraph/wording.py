"""A search in words."""

from samepage_core.english import text

from .state import SearchState
from .state.retrieval import Result

NAMED = 3


def without(query: str, start: int, end: int) -> str:
    """The query with one phrase taken out."""
    before, after = query[:start].rstrip(" ,;"), query[end:].strip()
    joint = "" if after.startswith((",", ";")) else " "
    return f"{before}{joint}{after}".strip(" ,;").removeprefix("and ").removesuffix(" and")


def results_of(state: SearchState) -> list[Result]:
    """In their final order."""
    if state.completion:
        return state.completion.optimized_results
    return state.results.merged_results if state.results else []


def caveats(state: SearchState) -> list[str]:
    """What must be said even if the completion stage does not run."""
    constraints = state.signals.constraints if state.signals else []
    sentences = [
        item.reason if item.applied else f"“{item.label}” was not applied: {item.reason}."
        for item in constraints
        if item.reason
    ]
    for error in state.errors:
        outcome = error.recovery_strategy or "has no results"
        sentences.append(f"The {error.node} stage failed, so the search {outcome}.")
    return sentences


def applied_filters(state: SearchState) -> list[str]:
    return [item.label for item in state.signals.constraints if item.applied] if state.signals else []


def notices_of(state: SearchState) -> list[str]:
    return state.completion.notices if state.completion else caveats(state)


def describe(state: SearchState) -> str:
    """The best results, the filters that they meet, and whatever the user must be told."""
    names = [result.title[:100] for result in results_of(state)[:NAMED]]
    if not names:
        return " ".join(notices_of(state)) or "Nothing matches."
    labels = applied_filters(state)
    met = f" ({', '.join(labels)})" if labels else ""
    noun, verb = ("matches", "are") if len(names) > 1 else ("match", "is")
    best = f"The best {noun} in {state.query.context.get('collection')}{met} {verb} {text.listing(names)}."
    return " ".join([best, *notices_of(state)])
