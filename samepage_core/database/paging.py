"""Reading many rows in little memory."""

from collections.abc import Iterator
from typing import TypeVar

from django.db.models import Model, QuerySet

M = TypeVar("M", bound=Model)
Row = TypeVar("Row")


def in_batches(rows: QuerySet[M, Row], size: int = 2000) -> Iterator[Row]:
    """As `QuerySet.iterator`, whose server-side cursor would be lost behind a pooler such as PgBouncer."""
    keys = list(rows.values_list("pk", flat=True))
    for start in range(0, len(keys), size):
        yield from rows.filter(pk__in=keys[start : start + size])
