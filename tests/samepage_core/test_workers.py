"""Awaiting a worker while the broker comes and goes."""

import asyncio
from types import SimpleNamespace
from unittest.mock import Mock

import pytest
from channels_redis.pubsub import RedisSingleShardConnection

from rag.state_search import search_states
from samepage_core.errors import Unavailable
from samepage_core.messaging import hub, loops, workers
from samepage_core.services import outages

JOB = SimpleNamespace(samepage_queue="search")


@pytest.fixture
def search(owner, monkeypatch):
    """On a new loop, as the first call of a web process."""
    monkeypatch.setattr(hub, "PULSE_SECONDS", 0.05)
    return lambda: asyncio.run(workers.call(search_states, str(owner.pk), "printer", "current", 5))


def test_a_call_outlasts_a_subscription_that_collides_with_a_reconnection(search, worker, monkeypatch):
    subscribe, failures = RedisSingleShardConnection.subscribe, [RuntimeError, AttributeError]

    async def collide(shard, channel):
        if failures:
            raise failures.pop()
        await subscribe(shard, channel)

    monkeypatch.setattr(RedisSingleShardConnection, "subscribe", collide)
    assert search() == []


def test_a_call_ends_when_the_broker_goes_after_it_was_sent(search, monkeypatch):
    monkeypatch.setattr(workers, "send", Mock(return_value=True))
    monkeypatch.setattr(outages, "in_background", lambda: outages.NO_BROKER)
    with pytest.raises(Unavailable, match="broker is unavailable"):
        search()


def test_a_users_flood_waits_outside_the_queue_even_if_its_callers_hang_up(monkeypatch):
    sent = []

    def send(job, channel, call_id, user_id, expires):
        sent.append(user_id)
        return True

    async def until_sent(user_id, count):
        async with asyncio.timeout(10):
            while sent.count(user_id) < count:  # noqa: ASYNC110
                await asyncio.sleep(0.01)

    async def flood():
        for _ in range(10):
            caller = asyncio.create_task(workers.call(JOB, "flooder"))
            await asyncio.sleep(0.01)
            caller.cancel()
        await until_sent("flooder", workers.CALLS_PER_USER)
        other = asyncio.create_task(workers.call(JOB, "other"))
        await until_sent("other", 1)
        ahead = sent.count("flooder")
        async with asyncio.timeout(10):
            while sent.count("flooder") < 10 or hub.hub().calls:
                for call_id in hub.hub().calls:
                    hub.hub().answer(call_id, {"result": "1"})
                await asyncio.sleep(0.01)
        return ahead, await other

    monkeypatch.setattr(workers, "send", send)
    assert loops.run(flood()) == (workers.CALLS_PER_USER, 1)
