"""Running ORM code from the event loop."""

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import ParamSpec, TypeVar

from channels.db import database_sync_to_async

P = ParamSpec("P")
T = TypeVar("T")

# By default, all of a process's sync calls share one thread, and one slow call stalls every socket.
_pool = ThreadPoolExecutor(12, thread_name_prefix="samepage-orm")


async def in_thread(function: Callable[P, T], *args: P.args, **kwargs: P.kwargs) -> T:
    """The database connection goes back to its pool when the call returns."""
    return await database_sync_to_async(function, thread_sensitive=False, executor=_pool)(*args, **kwargs)
