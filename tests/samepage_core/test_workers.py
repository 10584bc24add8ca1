import asyncio
from types import SimpleNamespace

from samepage_core.messaging import loops, workers

JOB = SimpleNamespace(samepage_queue="search")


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
        for future in workers._replies().waiting.values():
            future.set_result({"result": "1"})
        await until_sent("flooder", 10)
        return ahead, await other

    monkeypatch.setattr(workers, "send", send)
    assert loops.run(flood()) == (workers.CALLS_PER_USER, 1)
