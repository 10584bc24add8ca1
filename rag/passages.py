"""Storing, embedding and finding users' passages."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from functools import reduce
from operator import or_
from typing import NamedTuple

from django.db import transaction
from django.db.models import OuterRef, Q, QuerySet, Subquery
from django.dispatch import Signal, receiver
from pgvector.django import MaxInnerProduct

from samepage_core import upkeep
from samepage_core.database import locks
from samepage_core.database.commits import unflushed
from samepage_core.messaging import workers
from samepage_core.redaction import redact_text
from samepage_core.users import UserId

from . import embeddings
from .models import Passage, PassageVector

STATE = "state"
HISTORY = "history"
NOTES = "notes"
PLACES = "places"
# Small, so that a fresh summary waits for one batch of a bulk import at most.
BATCH = 16
EMBEDDED_CHARS = 2000

# With `source` and `user_ids`, as passages are deleted or retitled: what was made from them must go too.
removed = Signal()
# With `source` and `owned_keys`, pairs of a user's id and a key, in the transaction that deletes them.
deleted = Signal()


class Hit(NamedTuple):
    passage: Passage
    score: float


def of_place(user_id: UserId, key: str, title: str, text: str, url: str) -> Passage:
    """Something that personas can find and link to. `key` is its type and id, such as "dashboard:7"."""
    meta = {"url": url, "type": key.partition(":")[0]}
    return Passage(user_id=user_id, source=PLACES, key=key, title=title, text=text, meta=meta)


def put(passages: Sequence[Passage], *, bulk: bool = False) -> None:
    """Add or replace by user, source and key. Only changed text is embedded, and `bulk` text last."""
    latest = {(passage.user_id, passage.source, passage.key): passage for passage in passages}
    if not latest:
        return
    users, sources, keys = map(set, zip(*latest, strict=True))
    stored = Passage.objects.filter(user_id__in=users, source__in=sources, key__in=keys)
    known = {row[:3]: row[3:] for row in stored.values_list("user_id", "source", "key", "title", "text")}
    changed: list[Passage] = []
    unchanged: list[Passage] = []
    retitled: set[tuple[UserId, str]] = set()
    for identity, passage in latest.items():
        passage.title, passage.text = redact_text(passage.title), redact_text(passage.text)
        passage.pending = int(bulk)
        if known.get(identity) == (passage.title, passage.text):
            unchanged.append(passage)
        else:
            changed.append(passage)
        if identity in known and known[identity][0] != passage.title:
            retitled.add((passage.user_id, passage.source))
    for group, fields in ((changed, ["title", "text", "pending"]), (unchanged, [])):
        Passage.objects.bulk_create(
            group,
            batch_size=500,
            update_conflicts=True,
            unique_fields=["user", "source", "key"],
            update_fields=[*fields, "meta", "at"],
        )
    if changed:
        workers.enqueue(embed_pending)
    for user_id, source in retitled:
        removed.send(Passage, source=source, user_ids={user_id})


def remove(user_id: UserId, source: str, keys: Iterable[str] | None = None) -> None:
    """Delete some or all of a source's passages, with their vectors."""
    passages = Passage.objects.filter(user_id=user_id, source=source)
    _delete(source, passages if keys is None else passages.filter(key__in=list(keys)))


def remove_many(source: str, owned_keys: Iterable[tuple[UserId, int | None]]) -> None:
    """As `remove`, in the same few queries for any number of users."""
    keys_by_user = defaultdict(list)
    for user_id, key in owned_keys:
        keys_by_user[user_id].append(str(key))
    if owned := [Q(user_id=user_id, source=source, key__in=keys) for user_id, keys in keys_by_user.items()]:
        _delete(source, Passage.objects.filter(reduce(or_, owned)))


@transaction.atomic
def _delete(source: str, doomed: QuerySet[Passage]) -> None:
    # Locked first, or a worker could add a vector between the two deletes.
    rows = doomed.select_for_update().values_list("id", "user_id", "key")
    if owned := {pk: (user_id, key) for pk, user_id, key in rows}:
        Passage.objects.filter(pk__in=owned).only("id").delete()
        removed.send(Passage, source=source, user_ids={user_id for user_id, _ in owned.values()})
        deleted.send(Passage, source=source, owned_keys=set(owned.values()))


def embedded_text(passage: Passage) -> str:
    text = passage.text if passage.text.startswith(passage.title) else f"{passage.title}. {passage.text}"
    return text[:EMBEDDED_CHARS]


def _embed(batch: list[Passage]) -> None:
    texts = {passage.pk: embedded_text(passage) for passage in batch}
    vectors = [
        PassageVector(passage_id=pk, model=model, vector=vector)
        for model in embeddings.indexed_models()
        for pk, vector in zip(texts, embeddings.embed(list(texts.values()), model), strict=True)
    ]
    with unflushed():
        # A passage that was edited or deleted meanwhile is left for the next batch.
        locked = Passage.objects.filter(pk__in=texts).select_for_update(skip_locked=True)
        fresh = {passage.pk for passage in locked if embedded_text(passage) == texts[passage.pk]}
        PassageVector.objects.bulk_create(
            [vector for vector in vectors if vector.passage_id in fresh],
            update_conflicts=True,
            unique_fields=["passage", "model"],
            update_fields=["vector"],
        )
        Passage.objects.filter(pk__in=fresh).update(pending=None)


@workers.task(workers.Queue.STATE)
def embed_pending() -> None:
    pending = Passage.objects.filter(pending__isnull=False).order_by("pending", "id")
    locks.work_off("embed", pending, lambda: _embed(list(pending[:BATCH])))


@receiver(upkeep.sweep)
def sweep(**kwargs: object) -> None:
    if Passage.objects.filter(pending__isnull=False).exists():
        workers.send(embed_pending)


def distance_to(vector: embeddings.Vectors, model: str) -> Subquery:
    """A passage's negated cosine, or null while it has no vector.

    Not a join, for which PostgreSQL reads everyone's vectors once a user has a few percent of them.
    """
    own = PassageVector.objects.filter(passage=OuterRef("pk"), model=model)
    return Subquery(own.values(distance=MaxInnerProduct("vector", vector)))


def nearest(passages: QuerySet[Passage], query: str, limit: int) -> list[Hit]:
    """An exact scan: an approximate index filters by owner only afterwards, and so misses rows."""
    model = embeddings.active_model()
    distance = distance_to(embeddings.embed([query], model)[0], model)
    rows = passages.annotate(distance=distance).order_by("distance", "-at")
    return [Hit(row, -row.distance) for row in rows[:limit] if row.distance is not None]
