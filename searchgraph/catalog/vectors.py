"""Embedding a catalog's records, facet by facet, and storing the vectors."""

import hashlib
import zlib
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from typing import NamedTuple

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
FACET_COLUMNS = {"model": "text", "record_id": "int8", "facet": "text", "digest": "text"}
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


class Update(NamedTuple):
    """One model's vectors for what changed: computed first, and stored later in one transaction."""

    model: str
    changed: list[Entry]
    # By text. A facet that is as it was keeps its stored vector.
    vectors: dict[str, Vectors]


def embed(catalog: str, entries: list[Entry], model: str, threads: int, progress: Progress) -> Update:
    stored: dict[str, dict[str, str]] = defaultdict(dict)
    rows = FacetVector.objects.filter(record__collection__name=catalog, model=model)
    for key, facet, digest in in_batches(rows.values_list("record__key", "facet", "digest")):
        stored[key][facet] = digest
    update = Update(model, [], {})
    wanted: set[str] = set()
    for entry in entries:
        old, new = stored[entry.id], facets(entry)
        stale = [texts for name, texts in new.items() if old.get(name) != _digest(texts)]
        if stale or old.keys() != new.keys():
            update.changed.append(entry)
            wanted.update(*stale)
    for batch, vectors in embeddings.embed_many(list(wanted), model, threads):
        update.vectors.update(zip(batch, vectors.astype(np.float16), strict=True))
        progress(len(update.vectors), len(wanted))
    return update


def store(collection: Collection, update: Update, pks: dict[str, int]) -> None:
    for start in range(0, len(update.changed), STORED_TOGETHER):
        batch = update.changed[start : start + STORED_TOGETHER]
        _store(collection, update, {pks[entry.id]: entry for entry in batch})
    _index(collection, update.model)


def _store(collection: Collection, update: Update, entries: dict[int, Entry]) -> None:
    old = FacetVector.objects.filter(model=update.model, record__in=entries)
    kept = {(row.record_id, row.facet, row.digest): row.vector for row in old}
    facet_rows, record_rows = [], []
    for pk, entry in entries.items():
        blend = []
        for name, texts in facets(entry).items():
            key = pk, name, _digest(texts)
            parts = [kept[key]] if key in kept else [update.vectors[text] for text in texts]
            vector = unit(np.mean(parts, axis=0, dtype=np.float32))
            facet_rows.append((update.model, *key, vector))
            blend.append(WEIGHTS[name] * vector)
        record_rows.append((collection.pk, pk, update.model, unit(np.sum(blend, axis=0))))
    old.delete()
    RecordVector.objects.filter(model=update.model, record__in=entries).delete()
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
    if not (sample and is_large(collection.size)):
        return
    # PostgreSQL builds no index while checks of foreign keys are still deferred.
    connection.check_constraints()
    with connection.cursor() as cursor:
        cursor.execute("SET LOCAL maintenance_work_mem = '192MB'")
        # A parallel build takes that much shared memory, and a container has 64 MB by default.
        cursor.execute("SET LOCAL max_parallel_maintenance_workers = 0")
        cursor.execute(
            f"CREATE INDEX IF NOT EXISTS {_index_name(collection.pk, model)} ON searchgraph_recordvector"
            f" USING hnsw ((vector::halfvec({len(sample.vector)})) halfvec_ip_ops)"
            f" WHERE collection_id = {collection.pk} AND model = {sql.quote(model)}"
        )


def drop_indexes(collections: Iterable[int], models: Sequence[str]) -> None:
    with connection.cursor() as cursor:
        for collection in collections:
            for model in models:
                cursor.execute(f"DROP INDEX IF EXISTS {_index_name(collection, model)}")
