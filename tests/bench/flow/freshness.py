"""From a click to a searchable summary, and to a tip in the same tab's chat.

Every tab changes once a second, to a summary that was never embedded before. One change in ten raises a
new problem, which stands until its tip is shown.
"""

import asyncio
import time
from collections import deque

from rag.models import Passage
from rag.passages import STATE
from samepage_core.database.threads import in_thread
from tests.bench.support.habits import rng
from tests.bench.support.timing import percentile, timed

POLL_SECONDS = 0.02
JAM_EVERY = 10


def searchable_readings(user_ids):
    embedded = Passage.objects.filter(user_id__in=user_ids, source=STATE, title="Pump", pending=None)
    return [(user_id, int(text.split()[-1])) for user_id, text in embedded.values_list("user_id", "text")]


class Round:
    def __init__(self, visitors, seconds):
        self.visitors, self.seconds = visitors, seconds
        self.unseen = {visitor.user.pk: deque() for visitor in visitors}
        self.searchable, self.tips = [], []

    async def change(self, visitor):
        reading = int(visitor.attribute("pump", "data-reading")) + 1
        jammed = rng.randrange(JAM_EVERY) == 0
        self.unseen[visitor.user.pk].append((reading, time.perf_counter()))

        async def report():
            await visitor.send("pump", "report", pressure=rng.randrange(10**5) / 1000, jammed=jammed)
            await visitor.until(lambda: not jammed or f"Jam at reading {reading}." in visitor.html["chat"])

        self.tips += [await timed(report())] * jammed

    async def keep_changing(self, visitor):
        first = time.perf_counter() + rng.random()
        for second in range(self.seconds):
            await asyncio.sleep(first + second - time.perf_counter())
            await self.change(visitor)

    async def watch(self, changing):
        """A change that was coalesced counts when the later one that replaced it can be found."""
        while not changing.done() or (not changing.exception() and any(self.unseen.values())):
            await asyncio.sleep(POLL_SECONDS)
            waiting = [user_id for user_id, changes in self.unseen.items() if changes]
            for user_id, reading in await in_thread(searchable_readings, waiting):
                changes = self.unseen[user_id]
                while changes and changes[0][0] <= reading:
                    self.searchable.append((time.perf_counter() - changes.popleft()[1]) * 1000)


async def measure(visitors, seconds):
    run = Round(visitors, seconds)
    changing = asyncio.gather(*map(run.keep_changing, visitors))
    await asyncio.gather(changing, run.watch(changing))
    found = await visitors[0].request("GET", "/api/ui-state/search", params={"q": "cooling pump"})
    assert found.json()["results"][0]["summary"].endswith(visitors[0].attribute("pump", "data-reading"))
    return {
        f"{name}_p{share}_ms": percentile(times, share / 100)
        for name, times in {"searchable": run.searchable, "tip": run.tips}.items()
        for share in (50, 95)
    }
