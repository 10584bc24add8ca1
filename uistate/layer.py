"""Sending on the channel layer from synchronous code."""

import asyncio
import logging
import os
import threading
from collections.abc import Callable, Coroutine
from functools import cache
from typing import Any, TypeVar

from channels.layers import get_channel_layer
from redis import RedisError

from .caching import unless_hung
from .conf import ALIAS

SEND_SECONDS = 2

T = TypeVar("T")
logger = logging.getLogger(__name__)


@cache
def _loop(pid: int) -> asyncio.AbstractEventLoop:
    # `async_to_sync` would make a loop, and so a broker connection, for each message.
    # Keyed by process because a thread does not survive a fork.
    loop = asyncio.new_event_loop()
    threading.Thread(target=loop.run_forever, name="samepage-layer", daemon=True).start()
    return loop


def run(coroutine: Coroutine[Any, Any, T], timeout: float | None = None) -> T:
    """Run a coroutine on this process's long-lived background loop, and wait for it."""
    return asyncio.run_coroutine_threadsafe(coroutine, _loop(os.getpid())).result(timeout)


def _deliver(method: Callable[..., Coroutine[Any, Any, None]], *args: Any) -> None:
    try:
        with unless_hung():
            run(asyncio.wait_for(method(*args), SEND_SECONDS))
    except (RedisError, OSError) as error:
        logger.warning("A channel message was not sent: %s", type(error).__name__)


def send(channel: str, message: dict[str, Any]) -> None:
    """At most once: a message is a hint, and PostgreSQL is the truth."""
    _deliver(get_channel_layer(ALIAS).send, channel, message)


def group_send(group: str, message: dict[str, Any]) -> None:
    _deliver(get_channel_layer(ALIAS).group_send, group, message)
