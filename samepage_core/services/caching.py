"""The cache that web and worker processes share. A host's default cache may be per process."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import redis
from django.core.cache import caches
from django.utils.connection import ConnectionProxy

from ..options import ALIAS
from . import wanted
from .liveness import Watch


def _timed_out(error: BaseException | None) -> bool:
    """kombu wraps the client's error in one of its own."""
    if error is None:
        return False
    return isinstance(error, redis.TimeoutError | TimeoutError) or _timed_out(error.__cause__)


def _answers() -> bool:
    try:
        caches[ALIAS].has_key("samepage.probe")
    except redis.RedisError as error:
        return not _timed_out(error)
    return True


_watch = Watch(_answers)


@contextmanager
def unless_hung() -> Iterator[None]:
    """Around any call to the broker. After one has timed out, the rest fail at once until it answers."""
    wanted.send(None)
    if _watch.silent_seconds():
        raise redis.TimeoutError("The broker does not answer.")
    try:
        yield
    except Exception as error:
        if _timed_out(error):
            _watch.ask()
        raise


class _Cache(ConnectionProxy):
    def __getattr__(self, name: str) -> object:
        found = super().__getattr__(name)
        return unless_hung()(found) if callable(found) else found


cache: Any = _Cache(caches, ALIAS)
