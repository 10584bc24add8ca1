"""Finding a user's notes, widgets, dashboards and workspaces by name or meaning."""

from collections.abc import Collection

from django.db.models import QuerySet

from rag import passages
from rag.models import Passage
from rag.passages import NOTES, PLACES
from samepage_core.english import typos
from samepage_core.users import UserId

from ..models import Room

RELATED = 0.28


def notes(user_id: UserId) -> QuerySet[Passage]:
    return Passage.objects.filter(user_id=user_id, source=NOTES)


def attached(room: Room) -> QuerySet[Passage]:
    return notes(room.user_id).filter(key__in=room.attached).order_by("key")


def readable(room: Room, keys: Collection[str]) -> set[str]:
    """Those of these notes whose text a model may be sent."""
    allowed = notes(room.user_id) if room.notes_allowed else attached(room)
    return set(allowed.filter(key__in=keys).values_list("key", flat=True))


def kind_of(passage: Passage) -> str:
    return "note" if passage.source == NOTES else passage.meta.get("type", "place")


def link_to(passage: Passage) -> dict[str, str]:
    return {"title": passage.title, "url": passage.meta.get("url", ""), "type": kind_of(passage)}


def _own(user_id: UserId) -> QuerySet[Passage]:
    return Passage.objects.filter(user_id=user_id, source__in=[NOTES, PLACES]).defer("text")


def titles(user_id: UserId) -> list[dict[str, str]]:
    rows = _own(user_id).values_list("key", "title", "meta__type")
    return [{"id": key, "title": title, "kind": kind or "note"} for key, title, kind in rows]


def named(user_id: UserId, name: str, limit: int = 5) -> list[Passage]:
    """Those whose title is `name`, give or take a typo, then those whose title holds all of its words."""
    titles = dict(_own(user_id).values_list("id", "title"))
    found = typos.named(name, titles, limit)
    rows = _own(user_id).in_bulk(found)
    return [rows[pk] for pk in found if pk in rows]


def find(user_id: UserId, query: str, limit: int = 5) -> list[Passage]:
    """By name if anything has that name, and otherwise by meaning."""
    if found := named(user_id, query, limit):
        return found
    hits = passages.nearest(_own(user_id), query, limit)
    return [hit.passage for hit in hits if hit.score > max(RELATED, hits[0].score - 0.1)]
