"""Counting uses against a limit."""

import math
import threading
import time
from contextlib import suppress
from dataclasses import dataclass

from cachetools import TTLCache
from redis import RedisError

from .services.caching import cache

# A process tells the others of each hundredth of the limit, so that few uses cost a round trip.
REPORTS = 100
MAX_KEYS = 100_000


@dataclass(slots=True)
class _Window:
    ends_at: float
    uses: int = 0
    unreported: int = 0


class Rate:
    """Uses by each key, in a window of `seconds` that opens with the key's first use.

    A `shared` rate counts across processes while the broker is up. It waits for it, so not on the event loop.
    """

    def __init__(self, name: str, seconds: int, shared: bool = True) -> None:
        self.name, self.seconds, self.shared = name, seconds, shared
        self.windows: TTLCache[object, _Window] = TTLCache(MAX_KEYS, seconds)
        self.lock = threading.Lock()

    def use(self, key: object, limit: int) -> int:
        """Count one use. Returns 0 if it is within the limit, or else the seconds to wait."""
        with self.lock:
            if (window := self.windows.get(key)) is None:
                window = self.windows[key] = _Window(time.monotonic() + self.seconds)
            window.uses += 1
            window.unreported += 1
            uses = window.uses
            news = window.unreported
            due = self.shared and news >= limit // REPORTS
            if due:
                window.unreported = 0
        if due:
            # ValueError: the window ended between the two calls.
            with suppress(RedisError, ValueError):
                cache.add(self._in_cache(key), 0, self.seconds)
                uses = window.uses = cache.incr(self._in_cache(key), news)
        return 0 if uses <= limit else max(1, math.ceil(window.ends_at - time.monotonic()))

    def refund(self, key: object) -> None:
        with self.lock:
            if window := self.windows.get(key):
                window.uses -= 1
        with suppress(RedisError, ValueError):
            cache.decr(self._in_cache(key))

    def reset(self, key: object) -> None:
        with self.lock:
            self.windows.pop(key, None)
        with suppress(RedisError):
            cache.delete(self._in_cache(key))

    def _in_cache(self, key: object) -> str:
        return f"samepage.{self.name}.{key}"
