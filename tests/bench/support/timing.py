"""Durations in milliseconds, and waiting for the work that a request leaves behind."""

import asyncio
import math
import time

from rag.models import Passage
from samepage_core.database.threads import in_thread
from uistate.models import Event, WidgetState


async def timed(work):
    started = time.perf_counter()
    await work
    return (time.perf_counter() - started) * 1000


def percentile(times, share):
    return round(sorted(times)[math.ceil(len(times) * share) - 1], 1)


def spread(times):
    return {"p50_ms": percentile(times, 0.5), "p95_ms": percentile(times, 0.95)}


def backlog():
    waiting = WidgetState.objects.filter(dirty=True), Event.objects, Passage.objects.exclude(pending=None)
    return sum(rows.count() for rows in waiting)


async def settled():
    while await in_thread(backlog):  # noqa: ASYNC110
        await asyncio.sleep(0.1)
