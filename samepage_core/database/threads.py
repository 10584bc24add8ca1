"""Running ORM code from the event loop."""

import asyncio
from collections.abc import Awaitable, Callable
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from typing import ParamSpec, TypeVar
from weakref import WeakValueDictionary

from channels.db import database_sync_to_async

from .locks import limited_waits

P = ParamSpec("P")
T = TypeVar("T")

THREADS_PER_USER = 4

# By default, all of a process's sync calls share one thread, and one slow call stalls every socket.
_own = ThreadPoolExecutor(12, thread_name_prefix="samepage-orm")
# Apart from those, so that leases and notices never wait for a widget's code.
_widgets = ThreadPoolExecutor(8 * THREADS_PER_USER, thread_name_prefix="samepage-widgets")
_shares: WeakValueDictionary[tuple[asyncio.AbstractEventLoop, object], asyncio.Semaphore] = (
    WeakValueDictionary()
)


def share(key: object, size: int) -> asyncio.Semaphore:
    """This loop's semaphore for `key`, which lasts while anyone holds or awaits it."""
    return _shares.setdefault((asyncio.get_running_loop(), key), asyncio.Semaphore(size))


def _in(pool: ThreadPoolExecutor, function: Callable[[], T]) -> Awaitable[T]:
    """The database connection goes back to its pool afterwards."""
    return database_sync_to_async(limited_waits()(function), thread_sensitive=False, executor=pool)()


async def in_thread(function: Callable[P, T], *args: P.args, **kwargs: P.kwargs) -> T:
    """For short work of Samepage's own."""
    return await _in(_own, partial(function, *args, **kwargs))


async def in_users_thread(user_id: object, function: Callable[[], T]) -> T:
    """For work that may be slow, or wait for a lock. One user can take only a few of these threads."""
    async with share(user_id, THREADS_PER_USER):
        return await _in(_widgets, function)
