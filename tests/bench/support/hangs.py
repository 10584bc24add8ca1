"""Stopping a service with SIGSTOP, which closes no connection, and timing who is told."""

import asyncio
import time
from contextlib import contextmanager, suppress

import psutil

from samepage_core.services import outages

SENTENCES = {"postgres": outages.NO_DATABASE, "valkey": outages.NO_BROKER}


@contextmanager
def stopped(pid):
    """The server first, so that it starts no process that would be missed."""
    server = psutil.Process(pid)
    server.suspend()
    family = [server, *server.children()]
    try:
        for process in family:
            with suppress(psutil.NoSuchProcess):
                process.suspend()
        yield
    finally:
        for process in family:
            with suppress(psutil.NoSuchProcess):
                process.resume()


async def open_page(bystander, part):
    while bystander.outage != SENTENCES[part]:  # noqa: ASYNC110
        await asyncio.sleep(0.1)
    return True


async def has_status(request, status):
    return (await request).status_code == status


async def seconds_until(told, patience):
    """None if the answer was wrong or late."""
    started = time.monotonic()
    with suppress(TimeoutError):
        if await asyncio.wait_for(told, patience):
            return round(time.monotonic() - started, 1)
    return None


async def hang(site, part, http, bystander, options):
    """Returns the seconds that it took each kind of caller to get the right answer."""
    url, query = site.urls[0], {"query": "editor", "collection": "starter"}
    page = http.get(url, headers={"Cookie": bystander.cookie})
    callers = {
        "open_page": open_page(bystander, part),
        # A page needs no broker.
        "new_page": has_status(page, 503 if part == "postgres" else 200),
        "api": has_status(http.post(f"{url}/api/search", json=query, headers=bystander.headers), 503),
        "healthz": has_status(http.get(f"{url}/healthz"), 503),
    }
    with stopped(site.processes(part)[0].pid):
        waits = [seconds_until(told, options.notice) for told in callers.values()]
        *seconds, _ = await asyncio.gather(*waits, asyncio.sleep(options.hang))
    return {f"{part}_hung_{name}_s": taken for name, taken in zip(callers, seconds, strict=True)}
