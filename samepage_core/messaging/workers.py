"""Handing work to Celery: to be done later, or to be awaited."""

import asyncio
import logging
import uuid
from collections.abc import Callable
from enum import StrEnum
from functools import partial, wraps
from typing import Any

import orjson
from celery import Task, shared_task
from django.db import transaction
from kombu.exceptions import OperationalError
from redis import RedisError

from .. import errors
from ..database.locks import limited_waits
from ..database.threads import share
from ..options import options
from ..services.caching import unless_hung
from ..services.outages import LOCKED, SERVICE_DOWN, SERVICE_IS_DOWN, is_lock_timeout
from ..users import UserId
from . import layer
from .hub import BROKER_DOWN, HUNG_SECONDS, Reply, hub

# Of one queue, from each web process. Half of the search queue's threads.
CALLS_PER_USER = 2
NO_ANSWER = "No worker answered in time. Try again."

logger = logging.getLogger(__name__)


class Queue(StrEnum):
    STATE = "samepage.state"
    REPLIES = "samepage.replies"
    SEARCH = "samepage.search"
    BULK = "samepage.bulk"


def task(queue: Queue) -> Callable[[Callable[..., object]], Task]:
    """Declare a task for `send` and `enqueue`, which pick its queue so that a host needs no routes."""
    return shared_task(samepage_queue=queue.value, ignore_result=True)


def send(job: Task, *args: object, expires: float | None = None) -> bool:
    try:
        with unless_hung():
            job.apply_async(args, queue=job.samepage_queue, retry=False, expires=expires, argsrepr="(…)")
    except (OperationalError, RedisError, OSError):
        logger.warning("The broker is down, so %s waits for the next sweep", job.name)
        return False
    return True


def enqueue(job: Task, *args: object) -> None:
    """Send after commit. The message can be lost, so keep a pending row that a `sweep` receiver finds."""
    transaction.on_commit(partial(send, job, *args))


def awaitable_task(queue: Queue) -> Callable[[Callable[..., object]], Task]:
    """Declare a task for `call`. Its JSON result, or the `Refused` that it raises, reaches the caller."""

    def declare(function: Callable[..., object]) -> Task:
        @wraps(function)
        def answer(channel: str, call_id: str, *args: object) -> None:
            reply: Reply = {"error": "Unavailable", "message": "The worker failed. Try again."}
            try:
                with limited_waits():
                    reply = {"result": orjson.dumps(function(*args), option=orjson.OPT_SERIALIZE_NUMPY)}
            except errors.Refused as refusal:
                reply = {"error": type(refusal).__name__, "message": str(refusal)}
            except SERVICE_DOWN as error:
                reply["message"] = LOCKED if is_lock_timeout(error) else SERVICE_IS_DOWN
                raise
            finally:
                layer.send(channel, {"id": call_id, **reply})

        return shared_task(samepage_queue=queue.value, ignore_result=True, typing=False)(answer)

    return declare


async def _exchange(job: Task, *args: object, expires: float) -> Reply:
    call_id = uuid.uuid4().hex
    future = hub().calls[call_id] = asyncio.get_running_loop().create_future()
    try:
        if not await hub().subscribes_within(HUNG_SECONDS):
            return BROKER_DOWN
        if not await asyncio.to_thread(send, job, hub().channel, call_id, *args, expires=expires):
            return BROKER_DOWN
        return await future
    finally:
        del hub().calls[call_id]


async def _reply(job: Task, user_id: str, *args: object) -> Reply:
    seconds = options().WORKER_TIMEOUT_SECONDS
    try:
        async with asyncio.timeout(seconds) as deadline, share((job.samepage_queue, user_id), CALLS_PER_USER):
            # Or each call of a flood would be sent as its time ran out, and free the share at once.
            deadline.reschedule(asyncio.get_running_loop().time() + seconds)
            return await _exchange(job, user_id, *args, expires=seconds)
    except TimeoutError:
        return {"error": "Unavailable", "message": NO_ANSWER}


async def call(job: Task, user_id: UserId, *args: object) -> Any:
    """Await an `awaitable_task` for a user, holding no thread or database connection meanwhile.

    One user's calls take turns. A caller that hangs up keeps its turn, since the worker goes on.
    """
    reply = await asyncio.shield(_reply(job, str(user_id), *args))
    if "error" in reply:
        raise getattr(errors, reply["error"], errors.Refused)(reply["message"])
    return orjson.loads(reply["result"])
