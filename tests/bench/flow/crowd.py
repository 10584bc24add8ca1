"""Many users at once. Half are on a dashboard and half in a workspace, and each acts every five seconds."""

import asyncio
import time
from collections import defaultdict

from tests.bench.support import habits
from tests.bench.support.habits import rng
from tests.bench.support.timing import percentile, timed

THINK_SECONDS = 5


async def edit(visitor):
    await (habits.save_note if "workspace" in visitor.html else habits.move)(visitor)


# Each action's share of the mix, and the p95 in milliseconds within which a user is still carried.
MIX = {
    habits.click: (50, 200),
    edit: (30, 500),
    habits.chat: (10, 1000),
    habits.reload: (7, 1000),
    habits.search: (3, 1000),
}


async def measure(visitors, seconds):
    times = defaultdict(list)

    async def behave(visitor):
        # On a schedule, so that a slow site is not given less to do.
        due = started
        while (due := due + rng.expovariate(1 / THINK_SECONDS)) < started + seconds:
            await asyncio.sleep(due - time.perf_counter())
            (action,) = rng.choices(list(MIX), [share for share, _ in MIX.values()])
            times[action].append(await timed(action(visitor)))
            if action in (habits.click, edit, habits.reload):
                # As the chat's script does whenever the screen has changed.
                await visitor.send("chat", "follow_screen")

    started = time.perf_counter()
    await asyncio.gather(*map(behave, visitors))
    slow = {action: percentile(times[action], 0.95) for action in MIX if times[action]}
    return {
        "carried": all(p95 <= MIX[action][1] for action, p95 in slow.items()),
        **{f"{action.__name__}_p95_ms": round(p95) for action, p95 in slow.items()},
    }
