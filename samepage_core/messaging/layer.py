"""Sending on the channel layer from synchronous code."""

import asyncio
import logging
from collections.abc import Awaitable, Callable, Mapping

from channels.layers import get_channel_layer
from redis import RedisError

from ..options import ALIAS
from ..services.caching import unless_hung
from . import loops

SEND_SECONDS = 2

logger = logging.getLogger(__name__)


def _deliver(method: Callable[..., Awaitable[None]], *args: object) -> None:
    try:
        with unless_hung():
            loops.run(asyncio.wait_for(method(*args), SEND_SECONDS))
    except (RedisError, OSError) as error:
        logger.warning("A channel message was not sent: %s", type(error).__name__)


def send(channel: str, message: Mapping[str, object]) -> None:
    """At most once: a message is a hint, and PostgreSQL is the truth."""
    _deliver(get_channel_layer(ALIAS).send, channel, message)


def group_send(group: str, message: Mapping[str, object]) -> None:
    _deliver(get_channel_layer(ALIAS).group_send, group, message)
