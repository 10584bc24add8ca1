"""Where a search finds its records: a shared catalog, or one user's own passages."""

from collections.abc import Hashable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from django.db import connection, transaction
from django.db.models import Count, Func, IntegerField, Max, QuerySet, Sum
from django.db.models.functions import Left
from pgvector.django import MaxInnerProduct

from rag.embeddings import Vectors
from rag.models import Passage, PassageVector
from rag.passages import HISTORY, distance_to
from samepage_core.database.paging import in_batches
from samepage_core.errors import NotFound
from samepage_core.users import UserId

from ..catalog import vectors
from ..catalog.entries import Entry
from ..models import PRIVATE, Collection, Record, RecordVector
from . import memory
from .memory import Index, Mask

# The similarity of the record as a whole, beside those of its facets.
WHOLE = "meaning"
# pgvector's most for `hnsw.ef_search`.
MAX_NEIGHBORS = 1000
INDEXED_CHARS = 100_000


@dataclass
class Catalog:
    collection: Collection
    model: str
    private = False

    @property
    def version(self) -> Hashable:
        return self.collection.version

    @cached_property
    def index(self) -> Index:
        rows = self.collection.records.order_by("pk").values_list("pk", "data")
        return memory.cached(
            self.collection.pk, self.version, lambda: ((pk, Entry(**data)) for pk, data in in_batches(rows))
        )

    def entries(self, pks: Sequence[int]) -> dict[int, Entry]:
        return {pk: Entry(**data) for pk, data in Record.objects.filter(pk__in=pks).values_list("pk", "data")}

    def has_vectors(self) -> bool:
        return RecordVector.objects.filter(collection=self.collection, model=self.model).exists()

    def vectors_of(self, pks: Sequence[int]) -> list[Vectors]:
        rows = RecordVector.objects.filter(record__in=pks, model=self.model)
        return list(rows.values_list("vector", flat=True))

    def nearest(self, vector: Vectors, allowed: Mask, limit: int, exact: bool) -> tuple[list[int], bool]:
        """The records, and whether an approximate index found them."""
        count = int(allowed.sum())
        if not exact and vectors.is_large(count):
            # The index knows no filter, so it is asked for more. A filter that rules out the query's
            # whole neighbourhood still leaves too few, and then only a scan finds the right ones.
            wanted = min(MAX_NEIGHBORS, 4 * limit * self.index.size // count)
            rows = self.index.row_of
            pks = [pk for pk in self._approximate(vector, wanted) if pk in rows and allowed[rows[pk]]]
            if len(pks) >= limit:
                return pks[:limit], True
        # The shorter of the two lists is the quicker to send.
        most = count > self.index.size / 2
        condition = "collection_id = %(collection)s AND record_id <> ALL" if most else "record_id = ANY"
        statement = (
            f"SELECT record_id FROM searchgraph_recordvector WHERE model = %(model)s"
            f" AND {condition}(%(pks)s::int8[])"
            " ORDER BY vector <#> %(vector)s::halfvec, record_id LIMIT %(limit)s"
        )
        listed = self.index.pks[~allowed if most else allowed].tolist()
        return [pk for (pk,) in self._rows(statement, vector, listed, limit)], False

    @transaction.atomic
    def _approximate(self, vector: Vectors, limit: int) -> list[int]:
        with connection.cursor() as cursor:
            cursor.execute(f"SET LOCAL hnsw.ef_search = {limit}")
            cursor.execute("SET LOCAL enable_sort = off")
        statement = (
            "SELECT record_id FROM searchgraph_recordvector"
            " WHERE collection_id = %(collection)s AND model = %(model)s"
            f" ORDER BY vector::halfvec({len(vector)}) <#> %(vector)s::halfvec LIMIT %(limit)s"
        )
        return [pk for (pk,) in self._rows(statement, vector, limit=limit)]

    def similarities(self, vector: Vectors, pks: Sequence[int], facets: bool) -> list[tuple[str, int, float]]:
        """Facet, record and cosine."""
        select = (
            "SELECT {}, record_id, -(vector <#> %(vector)s::halfvec) FROM {}"
            " WHERE record_id = ANY(%(pks)s::int8[]) AND model = %(model)s"
        )
        parts = [select.format(f"'{WHOLE}'", "searchgraph_recordvector")]
        if facets:
            parts.append(select.format("facet", "searchgraph_facetvector"))
        return self._rows(" UNION ALL ".join(parts), vector, pks)

    def _rows(self, statement: str, vector: Vectors, pks: Sequence[int] = (), limit: int = 0) -> list[tuple]:
        parameters: dict[str, int | str] = {
            "collection": self.collection.pk,
            "model": self.model,
            "vector": str(np.round(vector.astype(float), 5).tolist()),
            "pks": f"{{{','.join(map(str, pks))}}}",
            "limit": limit,
        }
        with connection.cursor() as cursor:
            cursor.execute(statement, parameters)
            return cursor.fetchall()


@dataclass
class Passages:
    """Entries carry no text of a note, so that no state, stored run or persona gets an excerpt."""

    user_id: UserId
    source: str
    model: str
    private = True

    @property
    def passages(self) -> QuerySet[Passage]:
        return Passage.objects.filter(user_id=self.user_id, source=self.source)

    @cached_property
    def version(self) -> Hashable:
        # `xmin` changes with every write to a row, its embedding included.
        written = Func(template="xmin::text::int8", output_field=IntegerField())
        return tuple(
            self.passages.aggregate(count=Count("pk"), last=Max("pk"), written=Sum(written)).values()
        )

    @cached_property
    def index(self) -> Index:
        return memory.cached((str(self.user_id), self.source), self.version, self._texts)

    def _texts(self) -> Iterator[tuple[int, Entry]]:
        rows = self.passages.order_by("-at").values_list("pk", "key", "title", Left("text", INDEXED_CHARS))
        return (
            (pk, Entry(id=key, name=title, description=text)) for pk, key, title, text in in_batches(rows)
        )

    def entries(self, pks: Sequence[int]) -> dict[int, Entry]:
        return {
            passage.pk: Entry(
                id=passage.key,
                name=passage.title,
                description=passage.text if self.source == HISTORY else "",
                url=passage.meta.get("url", ""),
                attributes={"updated": passage.at.isoformat(timespec="seconds")},
            )
            for passage in self.passages.filter(pk__in=pks)
        }

    @property
    def _vectors(self) -> QuerySet[PassageVector]:
        return PassageVector.objects.filter(
            passage__user_id=self.user_id, passage__source=self.source, model=self.model
        )

    def has_vectors(self) -> bool:
        # In the index's order: a bare EXISTS reads through others' rows until it meets one of this user's.
        return bool(self._vectors.order_by("passage__key").values("id")[:1])

    def vectors_of(self, pks: Sequence[int]) -> list[Vectors]:
        return list(self._vectors.filter(passage__in=pks).values_list("vector", flat=True))

    def nearest(self, vector: Vectors, allowed: Mask, limit: int, exact: bool) -> tuple[list[int], bool]:
        rows = self.passages.exclude(pk__in=self.index.pks[np.logical_not(allowed)].tolist())
        ranked = rows.annotate(distance=distance_to(vector, self.model)).order_by("distance")[:limit]
        return [pk for pk, far in ranked.values_list("pk", "distance") if far is not None], False

    def similarities(self, vector: Vectors, pks: Sequence[int], facets: bool) -> list[tuple[str, int, float]]:
        rows = self._vectors.filter(passage__in=pks).values_list("passage", MaxInnerProduct("vector", vector))
        return [(WHOLE, pk, -distance) for pk, distance in rows]


Source = Catalog | Passages


def open_source(user_id: UserId | None, name: str, model: str) -> Source:
    if name in PRIVATE and user_id is not None:
        return Passages(user_id, name, model)
    if collection := Collection.objects.filter(name=name).first():
        return Catalog(collection, model)
    known = [*Collection.objects.order_by("name").values_list("name", flat=True)[:20], *PRIVATE]
    raise NotFound(f"There is no collection “{name}”. Choose from: {', '.join(known)}.")
