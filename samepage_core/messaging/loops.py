"""Event loops: the one that a process keeps in the background, and what is made once for each."""

import asyncio
import os
import threading
from collections.abc import Callable, Coroutine
from concurrent.futures import Future
from functools import cache
from typing import TypeVar
from weakref import WeakKeyDictionary

T = TypeVar("T")


@cache
def _background(pid: int) -> asyncio.AbstractEventLoop:
    """Keyed by process, because a thread does not survive a fork."""
    loop = asyncio.new_event_loop()
    threading.Thread(target=loop.run_forever, name="samepage-loop", daemon=True).start()
    return loop


def start(coroutine: Coroutine[object, object, T]) -> Future[T]:
    """From synchronous code. `async_to_sync` would make a loop, and so a new connection, for each call."""
    return asyncio.run_coroutine_threadsafe(coroutine, _background(os.getpid()))


def run(coroutine: Coroutine[object, object, T]) -> T:
    return start(coroutine).result()


def per_loop(make: Callable[[], T]) -> Callable[[], T]:
    """A function that gives the running loop's own object, because futures and locks belong to one loop."""
    made: WeakKeyDictionary[asyncio.AbstractEventLoop, T] = WeakKeyDictionary()

    def own() -> T:
        loop = asyncio.get_running_loop()
        if loop not in made:
            made[loop] = make()
        return made[loop]

    return own
