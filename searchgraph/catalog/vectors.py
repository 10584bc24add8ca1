"""Embedding a catalog's records, facet by facet, and storing the vectors."""

import hashlib
import zlib
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field

import numpy as np
from django.db import connection
from pgvector import HalfVector
from psycopg import sql

from rag import embeddings
from rag.embeddings import Vectors
from samepage_core.database.paging import in_batches

from ..models import Collection, FacetVector, RecordVector
from ..options import options
from .entries import Entry

Progress = Callable[[int, int], object]

WEIGHTS = {"name": 0.25, "description": 0.75, "categories": 0.25, "features": 0.2, "examples": 1.2}
EMBEDDED_CHARS = 2000
EMBEDDED_EXAMPLES = 50
STORED_TOGETHER = 500
FACET_COLUMNS = {"record_id": "int8", "model": "text", "facet": "text", "digest": "text"}
RECORD_COLUMNS = {"collection_id": "int8", "record_id": "int8", "model": "text"}


def facets(entry: Entry) -> dict[str, list[str]]:
    """The texts of each facet that the record has. A facet's vector is the mean of its texts' vectors."""
    texts = {
        "name": [entry.name],
        "description": [entry.description],
        "categories": [", ".join(entry.categories)],
        "features": [", ".join(entry.features)],
        "examples": entry.examples[:EMBEDDED_EXAMPLES],
    }
    return {facet: [part[:EMBEDDED_CHARS] for part in parts] for facet, parts in texts.items() if any(parts)}


def _digest(texts: list[str]) -> str:
    return hashlib.blake2b("\0".join(texts).encode(), digest_size=16).hexdigest()


def unit(vector: Vectors) -> Vectors:
    return vector / np.linalg.norm(vector)


def literal(vector: Vectors) -> str:
    return str(np.round(vector.astype(float), 5).tolist())


@dataclass
class Update:
    """One model's vectors for what changed: computed first, and stored later in one transaction."""

    model: str
    # By record id: the entry, and the names of its facets that need a new vector.
    changed: dict[str, tuple[Entry, list[str]]] = field(default_factory=dict)
    vectors: dict[str, Vectors] = field(default_factory=dict)

    def plan(self, collection: str, entries: Sequence[Entry]) -> None:
        stored: dict[str, dict[str, str]] = {}
        rows = FacetVector.objects.filter(record__collection__name=collection, model=self.model)
        for key, facet, digest in in_batches(rows.values_list("record__key", "facet", "digest")):
            stored.setdefault(key, {})[facet] = digest
        for entry in entries:
            old = stored.get(entry.id, {})
            new = {name: _digest(texts) for name, texts in facets(entry).items()}
            if old != new:
                self.changed[entry.id] = entry, [name for name in new if old.get(name) != new[name]]

    def embed(self, threads: int, progress: Progress) -> None:
        texts = {
            text for entry, names in self.changed.values() for name in names for text in facets(entry)[name]
        }
        for batch, vectors in embeddings.embed_many(list(texts), self.model, threads):
            self.vectors.update(zip(batch, vectors.astype(np.float16), strict=True))
            progress(len(self.vectors), len(texts))

    def store(self, collection: Collection, pks: dict[str, int]) -> None:
        changes = [(pks[key], *change) for key, change in self.changed.items()]
        for start in range(0, len(changes), STORED_TOGETHER):
            self._store(collection, changes[start : start + STORED_TOGETHER])
        _index(collection, self.model)

    def _store(self, collection: Collection, changes: list[tuple[int, Entry, list[str]]]) -> None:
        mine = {"model": self.model, "record__in": [pk for pk, _, _ in changes]}
        old = FacetVector.objects.filter(**mine)
        kept = {
            (pk, name): np.array(vector) for pk, name, vector in old.values_list("record", "facet", "vector")
        }
        facet_rows, record_rows = [], []
        for pk, entry, fresh in changes:
            blend = []
            for name, texts in facets(entry).items():
                parts = [self.vectors[text] for text in texts] if name in fresh else [kept[pk, name]]
                vector = unit(np.mean(parts, axis=0, dtype=np.float32))
                facet_rows.append((pk, self.model, name, _digest(texts), vector))
                blend.append(WEIGHTS[name] * vector)
            record_rows.append((collection.pk, pk, self.model, unit(np.sum(blend, axis=0))))
        old.delete()
        RecordVector.objects.filter(**mine).delete()
        _copy(FacetVector._meta.db_table, FACET_COLUMNS, facet_rows)
        _copy(RecordVector._meta.db_table, RECORD_COLUMNS, record_rows)


def _copy(table: str, columns: dict[str, str], rows: Sequence[tuple]) -> None:
    """Each row ends with its vector. Sent as text, vectors take longer to store than to compute."""
    statement = f"COPY {table} ({', '.join(columns)}, vector) FROM STDIN (FORMAT BINARY)"
    with connection.cursor() as cursor, cursor.copy(statement) as copy:
        copy.set_types([*columns.values(), "bytea"])
        for *cells, vector in rows:
            copy.write_row([*cells, HalfVector(vector).to_binary()])


def is_large(size: int) -> bool:
    return size > options().EXACT_SEARCH_RECORDS


def _index_name(collection: int, model: str) -> str:
    return f"record_vector_hnsw_{collection}_{zlib.crc32(model.encode())}"


def _index(collection: Collection, model: str) -> None:
    """A large catalog gets an HNSW index of its own, so that no scan wades through other catalogs."""
    sample = RecordVector.objects.filter(collection=collection, model=model).first()
    with connection.cursor() as cursor:
        if sample and is_large(collection.size):
            statement = sql.SQL(
                "CREATE INDEX IF NOT EXISTS {} ON searchgraph_recordvector"
                " USING hnsw ((vector::halfvec({})) halfvec_ip_ops) WHERE collection_id = {} AND model = {}"
            )
            name = sql.Identifier(_index_name(collection.pk, model))
            # PostgreSQL builds no index while checks of foreign keys are still deferred.
            connection.check_constraints()
            cursor.execute("SET LOCAL maintenance_work_mem = '192MB'")
            # A parallel build takes that much shared memory, and a container has 64 MB by default.
            cursor.execute("SET LOCAL max_parallel_maintenance_workers = 0")
            cursor.execute(statement.format(name, len(sample.vector), collection.pk, model).as_string())


def drop_indexes(collections: Iterable[int], models: Sequence[str]) -> None:
    with connection.cursor() as cursor:
        for collection in collections:
            for model in models:
                cursor.execute(f"DROP INDEX IF EXISTS {_index_name(collection, model)}")
