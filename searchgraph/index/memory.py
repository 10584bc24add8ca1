"""What a worker keeps in memory about one version of a collection. Vectors stay in PostgreSQL."""

import re
import threading
from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Iterator
from functools import cache
from math import inf

import numpy as np
from cachetools import TLRUCache
from numpy.typing import NDArray

from rag.embeddings import KEPT_SECONDS
from samepage_core.english import text
from samepage_core.services.expiring import Expiring

from ..catalog.entries import Entry
from ..options import options
from .bm25 import Bm25
from .measures import Measures
from .vocabulary import Vocabulary

Mask = NDArray[np.bool_]
# A catalog's id, or a user's id and the source of their passages.
Name = int | tuple[str, str]

NAME_WEIGHT = 2
EXAMPLE_WEIGHT = 0.5
# Links, numbers, dates and flags say nothing about a subject.
_NOT_PROSE = re.compile(r"\S+://\S+|[\W\dTZv]*|true|false", re.I)


def _fields(entry: Entry) -> list[tuple[str, float]]:
    values = [
        item for value in entry.attributes.values() for item in ([value] if isinstance(value, str) else value)
    ]
    listed = [*entry.categories, *entry.features, *entry.interface, *entry.deployment]
    prose = [value for value in values if not _NOT_PROSE.fullmatch(value)]
    return [
        (" ".join([entry.name, *entry.aliases]), NAME_WEIGHT),
        (" ".join([re.sub(r"\bhttps?://\S+", " ", entry.description), *listed]), 1),
        (" ".join([*entry.examples, *prose]), EXAMPLE_WEIGHT),
    ]


class Index:
    """A row is a record's position in every array here."""

    def __init__(self, records: Iterable[tuple[int, Entry]]) -> None:
        self.names: list[str] = []
        self.named: dict[str, list[int]] = defaultdict(list)
        self.vocabulary = Vocabulary()
        self.measures = Measures()
        self.row_of: dict[int, int] = {}
        # By model, and filled by the first search that needs it.
        self.category_vectors: dict[str, NDArray[np.float32]] = {}
        self._prices: list[tuple[float | None, str]] = []
        self.keywords = Bm25(self._read(records))
        self.size = len(self.names)
        self.vocabulary.close(self.size)
        self.pks = np.array(list(self.row_of), np.int64)
        self.name_keys = list(self.named)
        self.prices = np.array([price for price, _ in self._prices], float)
        self.currencies = np.array([currency for _, currency in self._prices], "U8")
        self.has_prices = not np.isnan(self.prices).all()

    def _read(self, records: Iterable[tuple[int, Entry]]) -> Iterator[list[tuple[str, float]]]:
        for row, (pk, entry) in enumerate(records):
            self.row_of[pk] = row
            self.names.append(entry.name)
            self._prices.append((entry.price, entry.currency or ""))
            for key in {text.key(name) for name in (entry.name, *entry.aliases)} - {""}:
                self.named[key].append(row)
            self.vocabulary.add(row, entry)
            self.measures.add(row, entry)
            yield _fields(entry)

    def mask(self, rows: list[int]) -> Mask:
        mask = np.zeros(self.size, bool)
        mask[rows] = True
        return mask

    def passing(self, masks: Iterable[Mask]) -> Mask:
        return np.logical_and.reduce([np.ones(self.size, bool), *masks])

    def estimated_bytes(self) -> int:
        keywords = 12 * len(self.keywords.stream) + 200 * len(self.keywords.terms)
        return 600 * self.size + keywords + self.measures.estimated_bytes()


# Shared by hash, so that two searches do not build one index and most builds do not wait for another.
_building = [threading.Lock() for _ in range(64)]


def _expiry(name: Name, kept: object, now: float) -> float:
    return inf if isinstance(name, int) else now + KEPT_SECONDS


@cache
def _kept() -> Expiring[Name, tuple[Hashable, Index]]:
    budget = options().SEARCH_INDEX_MEGABYTES * 2**20
    return Expiring(
        TLRUCache(budget, _expiry, getsizeof=lambda item: min(item[1].estimated_bytes() + 10_000, budget))
    )


def cached(name: Name, version: Hashable, records: Callable[[], Iterable[tuple[int, Entry]]]) -> Index:
    with _building[hash(name) % len(_building)]:
        kept = _kept().get(name)
        if kept is None or kept[0] != version:
            kept = (version, Index(records()))
        # Stored at each use, which starts its time anew.
        _kept().put(name, kept)
        return kept[1]
