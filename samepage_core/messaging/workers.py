"""Handing work to Celery: to be done later, or to be awaited."""

import asyncio
import logging
import uuid
from collections.abc import Callable
from enum import StrEnum
from functools import partial, wraps
from typing import Any
from weakref import WeakValueDictionary

import orjson
from celery import Task, shared_task
from channels.layers import get_channel_layer
from django.db import transaction
from kombu.exceptions import OperationalError
from redis import RedisError

from .. import errors
from ..database.locks import limited_waits
from ..options import ALIAS, options
from ..services import outages
from ..services.caching import cache, unless_hung
from ..users import UserId
from . import layer
from .loops import per_loop

LOOK_SECONDS = 2
# Of one queue, from each web process. Half of the search queue's threads.
CALLS_PER_USER = 2
NO_ANSWER = "No worker answered in time. Try again."
SERVICE_IS_DOWN = "The database or the broker is unavailable. Try again shortly."

# With `id`, and either `result`, or `error` and `message`.
Reply = dict[str, Any]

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
    except (OperationalError, RedisError):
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
            except outages.SERVICE_DOWN as error:
                reply["message"] = outages.LOCKED if outages.is_lock_timeout(error) else SERVICE_IS_DOWN
                raise
            finally:
                layer.send(channel, {"id": call_id, **reply})

        return shared_task(samepage_queue=queue.value, ignore_result=True, typing=False)(answer)

    return declare


class _Replies:
    """One channel for all of a loop's calls, so that a call costs no subscription."""

    def __init__(self) -> None:
        self.waiting: dict[str, asyncio.Future[Reply]] = {}
        self.shares: WeakValueDictionary[object, asyncio.Semaphore] = WeakValueDictionary()
        self.channel = ""
        self.opening = asyncio.Lock()

    async def address(self) -> str:
        async with self.opening:
            if not self.channel:
                with unless_hung():
                    self.channel = await get_channel_layer(ALIAS).new_channel()
                self.reader = asyncio.create_task(self.read())
        return self.channel

    async def read(self) -> None:
        while True:
            reply = await get_channel_layer(ALIAS).receive(self.channel)
            if (future := self.waiting.get(reply["id"])) and not future.done():
                future.set_result(reply)


_replies = per_loop(_Replies)


async def _while_broker_answers(work: asyncio.Task[Reply]) -> Reply:
    """A broker that has hung brings no reply, and no error either unless it is asked something."""
    try:
        while True:
            await asyncio.wait([work], timeout=LOOK_SECONDS)
            if work.done():
                return work.result()
            await asyncio.to_thread(cache.has_key, outages.WORKER_KEY)
    finally:
        # Otherwise asyncio would report its failure as one that nobody saw.
        if not work.cancel():
            work.exception()


async def _reply(job: Task, user_id: str, *args: object) -> Reply:
    replies, loop = _replies(), asyncio.get_running_loop()
    seconds = options().WORKER_TIMEOUT_SECONDS
    share = replies.shares.setdefault((job.samepage_queue, user_id), asyncio.Semaphore(CALLS_PER_USER))
    call_id = uuid.uuid4().hex
    future = replies.waiting[call_id] = loop.create_future()

    async def exchange() -> Reply:
        channel = await replies.address()
        if not await asyncio.to_thread(send, job, channel, call_id, user_id, *args, expires=seconds):
            raise ConnectionError
        return await future

    try:
        async with asyncio.timeout(seconds) as deadline, share:
            # Or each call of a flood would be sent as its time ran out, and free the share at once.
            deadline.reschedule(loop.time() + seconds)
            return await _while_broker_answers(asyncio.create_task(exchange()))
    except TimeoutError:
        return {"error": "Unavailable", "message": NO_ANSWER}
    except (RedisError, OSError):
        return {"error": "Unavailable", "message": SERVICE_IS_DOWN}
    finally:
        del replies.waiting[call_id]


async def call(job: Task, user_id: UserId, *args: object) -> Any:
    """Await an `awaitable_task` for a user, holding no thread or database connection meanwhile.

    One user's calls take turns. A caller that hangs up keeps its turn, since the worker goes on.
    """
    reply = await asyncio.shield(_reply(job, str(user_id), *args))
    if "error" in reply:
        raise getattr(errors, reply["error"], errors.Refused)(reply["message"])
    return orjson.loads(reply["result"])
