"""What a worker's threads keep in memory for a while."""

import threading
from typing import Generic, TypeVar

from cachetools import TLRUCache, TTLCache

from .. import upkeep

Key = TypeVar("Key")
Value = TypeVar("Value")


class Expiring(Generic[Key, Value]):
    """By itself, a cache lets go only when it is written to, and it may hold text that a user has erased."""

    def __init__(self, entries: TTLCache[Key, Value] | TLRUCache[Key, Value]) -> None:
        self.entries = entries
        self._lock = threading.Lock()
        upkeep.expiring.connect(self.expire)

    def get(self, key: Key) -> Value | None:
        with self._lock:
            return self.entries.get(key)

    def put(self, key: Key, value: Value) -> None:
        with self._lock:
            self.entries[key] = value

    def expire(self, **kwargs: object) -> None:
        with self._lock:
            self.entries.expire()
