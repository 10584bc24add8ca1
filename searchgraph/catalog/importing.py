"""The one way in which catalogs are written."""

import uuid
from contextlib import AbstractContextManager
from dataclasses import dataclass
from textwrap import shorten

from django.core.exceptions import ValidationError
from django.db import connection, transaction

from rag import embeddings
from samepage_core.database import locks
from samepage_core.database.paging import in_batches
from samepage_core.errors import Conflict, Refused, TooLarge
from samepage_core.files import decoding

from ..models import Collection, FacetVector, Record, RecordVector
from ..options import options
from . import encodings, vectors
from .entries import Entry, Stored
from .vectors import Progress, Update

# With fewer changes than this, autovacuum's statistics are good enough.
ANALYZE_FROM = 200
# Building an index locks a table that all catalogs share, so two writes at once could deadlock.
ANY_CATALOG = ""


@dataclass(frozen=True)
class Outcome:
    added: int
    updated: int
    unchanged: int
    removed: int
    kept: int
    embedded: int
    skipped: list[str]
    unpriced: list[str]
    reading: decoding.Reading | None

    def __str__(self) -> str:
        counts = [f"{getattr(self, name):,} {name}" for name in ("added", "updated", "unchanged", "removed")]
        text = f"{', '.join(counts)}; {self.embedded:,} texts embedded."
        if self.kept:
            text += f" Kept {self.kept:,} that the file does not have; import with “replace” to remove them."
        if self.skipped:
            text += f" Skipped as a title, heading, rule or total: {shorten(', '.join(self.skipped), 500)}."
        if self.unpriced:
            text += f" {len(self.unpriced):,} kept as text, with no sure monthly price:"
            text += f" {shorten('; '.join(self.unpriced), 800)}."
        return f"{text} {self.reading.message}" if self.reading else text


def silent(done: int, total: int) -> None:
    """Progress that nobody watches."""


def _turn(name: str) -> AbstractContextManager[None]:
    """Writers of one catalog take turns, since each compares its file with what is stored."""
    return locks.waited_for(f"catalog.{name}")


def _stored(name: str) -> Stored:
    return dict(in_batches(Record.objects.filter(collection__name=name).values_list("key", "data")))


def _updates(name: str, entries: list[Entry], threads: int, progress: Progress) -> list[Update]:
    return [vectors.embed(name, entries, model, threads, progress) for model in embeddings.indexed_models()]


def import_file(
    name: str,
    file_name: str,
    content: bytes,
    *,
    encoding: str = "",
    replace: bool = False,
    description: str = "",
    threads: int = 1,
    progress: Progress = silent,
) -> Outcome:
    """Add and update records by id. Searches see the old catalog until the whole new one is stored."""
    try:
        Collection(name=name).clean_fields()
    except ValidationError as error:
        raise Refused(f"That is no name for a collection. {' '.join(error.messages)}") from None
    with _turn(name):
        stored = _stored(name)
        entries, garbled, skipped, unpriced, reading = encodings.read(
            file_name, content, encoding, stored, replace
        )
        absent = stored.keys() - {entry.id for entry in entries}
        gone = absent if replace else absent & garbled
        if len(entries) + len(absent) - len(gone) > (most := options().MAX_CATALOG_RECORDS):
            raise TooLarge(f"A catalog may have {most:,} records at most.")
        dumps = ((entry, entry.model_dump(exclude_defaults=True)) for entry in entries)
        changed = [
            Record(key=entry.id, name=entry.name, data=data)
            for entry, data in dumps
            if stored.get(entry.id) != data
        ]
        updates = _updates(name, entries, threads, progress)
        if changed or gone or description or any(update.changed for update in updates):
            with _turn(ANY_CATALOG), transaction.atomic():
                collection, _ = Collection.objects.select_for_update().get_or_create(name=name)
                if collection.records.count() != len(stored):
                    raise Conflict("The catalog was renamed or deleted during the import. Import it again.")
                collection.description = description or collection.description
                _write(collection, changed, gone, updates)
    added = sum(record.key not in stored for record in changed)
    embedded = sum(len(update.vectors) for update in updates)
    unchanged = len(entries) - len(changed)
    kept = len(absent - gone)
    return Outcome(
        added, len(changed) - added, unchanged, len(gone), kept, embedded, skipped, unpriced, reading
    )


def _write(collection: Collection, changed: list[Record], gone: set[str], updates: list[Update]) -> None:
    collection.records.filter(key__in=gone).only("pk").delete()
    for record in changed:
        record.collection = collection
    Record.objects.bulk_create(
        changed,
        1000,
        update_conflicts=True,
        unique_fields=["collection", "key"],
        update_fields=["name", "data"],
    )
    pks = dict(collection.records.values_list("key", "pk"))
    collection.size, collection.version = len(pks), uuid.uuid4()
    collection.save()
    for update in updates:
        vectors.store(collection, update, pks)
    if any(len(update.changed) >= ANALYZE_FROM for update in updates):
        tables = ", ".join(model._meta.db_table for model in (Record, FacetVector, RecordVector))
        with connection.cursor() as cursor:
            cursor.execute(f"ANALYZE {tables}")


def missing(collection: Collection, model: str) -> int:
    return collection.size - RecordVector.objects.filter(collection=collection, model=model).count()


def embed_missing(threads: int, progress: Progress) -> None:
    """Give every record a vector by each indexed model."""
    for collection in Collection.objects.all():
        with _turn(collection.name):
            if any(missing(collection, model) for model in embeddings.indexed_models()):
                entries = [Entry(**data) for data in _stored(collection.name).values()]
                updates = _updates(collection.name, entries, threads, progress)
                with _turn(ANY_CATALOG), transaction.atomic():
                    for current in Collection.objects.filter(pk=collection.pk).select_for_update():
                        _write(current, [], set(), updates)
