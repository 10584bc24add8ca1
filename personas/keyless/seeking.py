"""Requests to find something: among the user's own places, or in the catalogs."""

import re

from django.apps import apps

from samepage_core.english.messages import plain
from samepage_core.english.text import listing
from searchgraph import runs

from ..lookup import catalog, finding
from ..turns import Reply, Turn

_KIND = re.compile(r"\b(note|dashboard|workspace|widget)s?\b", re.IGNORECASE)
_BY_SUBJECT = re.compile(r"\b(?:about|on|for|mentions?|covers?)\b", re.IGNORECASE)
_SEEKING = re.compile(
    r"^(?:find|search(?: for)?|recommend|suggest|look(?:ing)? (?:for|up)"
    r"|i(?:['’]?m| am) looking for|i (?:need|want))"
    r"(?: me)? ",
    re.IGNORECASE,
)
# How near in meaning a catalog's best result must be.
RELEVANT = 0.25


def places(turn: Turn, topic: str) -> Reply | None:
    """By meaning only if a subject is asked for. What is near in meaning to a title is not that title."""
    if not topic:
        return None
    kind = found[1].lower() if (found := _KIND.search(turn.text)) else ""
    passages = (finding.find if _BY_SUBJECT.search(turn.text) else finding.named)(turn.user_id, topic)
    passages = [passage for passage in passages if kind in ("", finding.kind_of(passage))][:3]
    if not passages:
        if not any(map(apps.is_installed, ("widgets.notes", "widgets.dashboard"))):
            return None
        return Reply(f"I found no {kind or 'note or dashboard'} for “{topic[:60]}”.", "none")
    names = [f"the {finding.kind_of(passage)} “{passage.title[:60]}”" for passage in passages]
    return Reply(
        f"I found {listing(names)}.", "app", links=[finding.link_to(passage) for passage in passages]
    )


def tools(turn: Turn, topic: str) -> Reply | None:
    found = catalog.search(turn.user_id, _SEEKING.sub("", plain(turn.text)))
    if found and (found.relevance > RELEVANT or found.names_a_tool):
        return Reply(runs.describe(found.state), "app", links=found.links)
    return None
