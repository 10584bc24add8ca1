"""Searching the catalogs for a persona, whose user has not said which one."""

import re
from dataclasses import dataclass

from rag.embeddings import embed
from samepage_core.users import UserId
from searchgraph import runs
from searchgraph.models import Collection
from searchgraph.profiles import SearchRequest
from searchgraph.state import SearchState
from searchgraph.wording import applied_filters

MOST_CATALOGS = 4
RESULTS = 5
# A catalog that could apply the query's limits is likelier to be the one that was meant.
CONSTRAINED_BONUS = 0.1


@dataclass(frozen=True)
class Found:
    state: SearchState
    # Scores are relative to one search, so the results' nearness to the subject is measured anew.
    relevance: float

    @property
    def names_a_tool(self) -> bool:
        return bool(self.state.signals and self.state.signals.resolved_tool_names)

    @property
    def links(self) -> list[dict[str, str]]:
        results = runs.results_of(self.state)[:3]
        on_the_web = [r for r in results if r.url and r.url.startswith(("https://", "http://"))]
        return [{"title": result.title, "url": result.url or "", "type": "tool"} for result in on_the_web]


def names() -> list[str]:
    return list(Collection.objects.filter(size__gt=0).order_by("-pk").values_list("name", flat=True))


def _search(user_id: UserId, query: str, collection: str) -> Found:
    state = runs.run(user_id, SearchRequest.checked(query=query, collection=collection, limit=RESULTS))
    best = [f"{result.title}. {result.description or ''}"[:200] for result in runs.results_of(state)[:2]]
    subject, *vectors = embed([state.query.processed_query or query, *best])
    return Found(state, max((float(subject @ vector) for vector in vectors), default=0))


def _mention(name: str) -> re.Pattern[str]:
    spelt = r"[\s_-]?".join(map(re.escape, re.split(r"[\s_-]+", name)))
    in_full = rf"(?:(?:in|from) )?the {spelt} catalog(?:ue)?(?: for)?"
    return re.compile(rf"\b(?:{in_full}|(?:in|in the|from the) {spelt})(?![\w-])", re.IGNORECASE)


def search(user_id: UserId, query: str) -> Found | None:
    """In the catalog that the query names, or else in whichever of the newest answers it best."""
    catalogs = names()
    named = [name for name in catalogs if _mention(name).search(query)]
    for name in named:
        # Left in, a name such as "selfhosted" would be read as a constraint or a subject.
        query = _mention(name).sub("", query).strip(" ,")
    found = [_search(user_id, query, name) for name in (named or catalogs)[:MOST_CATALOGS]]
    return max(
        found,
        key=lambda one: one.relevance + (CONSTRAINED_BONUS if applied_filters(one.state) else 0),
        default=None,
    )
