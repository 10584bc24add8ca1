"""The final order, what the user must be told, and what to try next."""

from collections.abc import Iterator

from samepage_core.english import text

from .. import personal
from ..state import SearchState
from ..state.retrieval import Completion, CompletionQuality, Result
from ..state.understanding import Constraint
from ..wording import caveats, without
from .quality import mean
from .work import Work, recovering

WEAK_SCORE = 0.15
SUGGESTED = 3
SHORT_TITLE = 30


def _blocking(work: Work) -> list[tuple[Constraint, int]]:
    """The constraints to blame for an empty list, each with the number of records that pass without it."""
    counts = []
    for constraint, _ in work.reading.filters:
        others = [mask for other, mask in work.reading.filters if other is not constraint]
        counts.append((constraint, int(work.source.index.passing(others).sum())))
    unmet = [(constraint, count) for constraint, count in counts if not constraint.matches]
    decisive = [(constraint, count) for constraint, count in counts if count]
    return unmet or decisive or counts


def _emptiness(work: Work) -> str:
    if not text.WORD.search(work.request.query):
        return "Type a word or a name to search for."
    if not work.source.index.size:
        return "This collection is empty."
    if work.allowed.any():
        within = " among the records that meet the constraints" if work.reading.filters else ""
        return f"Nothing matches “{(work.reading.subject() or work.request.query)[:100]}”{within}."
    blamed = [constraint for constraint, _ in _blocking(work)]
    labels = text.listing([f"“{constraint.label}”" for constraint in blamed])
    if not blamed[0].matches:
        return f"No record satisfies {labels}."
    rest = " with the rest" if len(blamed) < len(work.reading.filters) else ""
    return f"No record satisfies {labels} together{rest}."


def _notices(state: SearchState, work: Work, results: list[Result]) -> Iterator[str]:
    if not results and all(error.recovered for error in state.errors):
        yield _emptiness(work)
    signals = work.reading.signals
    yield from caveats(state)
    for entity in signals.comparative_signals.entities:
        if entity.role == "unknown" and not work.source.private:
            yield f"No record is named “{entity.value}”, so it cannot be compared."
    for row in work.reading.pinned:
        if failed := [constraint.label for constraint, mask in work.reading.filters if not mask[row]]:
            yield f"{work.source.index.names[row]} is left out by “{failed[0]}”."
    if work.source.index.size and state.planning and not work.has_vectors:
        yield "This collection is still being indexed, so only keywords were searched."
    if results and results[0].score < WEAK_SCORE and work.reading.subject():
        yield "Nothing matches closely. These are the nearest records."


def _suggestions(work: Work, results: list[Result]) -> Iterator[tuple[str, str]]:
    """Advice, and the query that follows it."""
    query, signals = work.request.query, work.reading.signals
    if not results and not work.allowed.any():
        for constraint, count in _blocking(work):
            advice = f"Without “{constraint.label}”, {count:,} records qualify."
            yield advice, without(query, constraint.start, constraint.end)
    if typos := [match for match in signals.fuzzy_matches if match.threshold and match.original in query]:
        yield f"Did you mean “{typos[0].match}”?", query.replace(typos[0].original, typos[0].match)
    if work.source.private or not results or not work.reading.short:
        return
    first, *rest = (result.title for result in results[:2])
    if (
        rest
        and not signals.comparative_signals.is_comparative
        and max(len(first), len(rest[0])) <= SHORT_TITLE
    ):
        yield "Compare the first two.", f"{first} vs {rest[0]}"
    if len(first) <= SHORT_TITLE and not signals.reference_signals.has_references:
        yield f"See what could replace {first}.", f"alternative to {first}"


def run(state: SearchState, work: Work) -> Completion:
    results = state.results.merged_results if state.results else []
    completion = Completion(optimized_results=results)
    if work.user_id is not None and work.settings.personalization and results and not work.source.private:
        with recovering(state, "completion", "kept the order that everyone gets"):
            completion.optimized_results, completion.personalization = personal.reorder(
                work.user_id, work.request.collection, results
            )
    if completion.personalization.user_profile_applied:
        work.decide("completion", "Personalised the order", "You have opened or prefer some of these")
    completion.notices = list(dict.fromkeys(_notices(state, work, results)))
    suggestions = list(_suggestions(work, results))[:SUGGESTED]
    completion.suggested_queries = [query for _, query in suggestions if query]
    confidences = [
        state.intent.confidence.overall if state.intent else None,
        state.results.quality_assessment.confidence if state.results else None,
    ]
    completion.quality = CompletionQuality(
        overall_score=mean(confidences) if results else None,
        improvement_suggestions=[advice for advice, _ in suggestions],
    )
    return completion
