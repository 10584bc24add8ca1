"""Kill each part and hang each service while visitors work, then look for anything lost or doubled."""

import asyncio
import random
import sys
import time
from collections import defaultdict
from statistics import median

import httpx

from .support import audit, hangs, harness, launchers, visitors

RECOVERY_SECONDS = 300


async def healthy(http, url):
    try:
        return (await http.get(f"{url}/healthz")).status_code == 200
    except httpx.TransportError:
        return False


async def all_healthy(http, site):
    return all(await asyncio.gather(*(healthy(http, url) for url in site.urls)))


async def kill(site, part, http, rng):
    """Returns the seconds until the part was replaced and every web process called the site healthy."""
    victim, started = rng.choice(before := site.processes(part)), time.monotonic()
    victim.kill()
    async with asyncio.timeout(RECOVERY_SECONDS):
        while True:
            await asyncio.sleep(0.25)
            replaced = victim not in (now := site.processes(part)) and len(now) == len(before)
            if replaced and await all_healthy(http, site):
                return time.monotonic() - started


async def hang_each(site, http, bystander, options):
    figures = {}
    connected = asyncio.create_task(bystander.stay_connected())
    for part in hangs.SENTENCES:
        await bystander.mounted.wait()
        figures |= await hangs.hang(site, part, http, bystander, options)
        resumed = time.monotonic()
        async with asyncio.timeout(RECOVERY_SECONDS):
            while bystander.outage or not await all_healthy(http, site):  # noqa: ASYNC110
                await asyncio.sleep(0.25)
        figures[f"{part}_hung_recovery_s"] = round(time.monotonic() - resumed, 1)
        print(f"Hung {part}: healthy {figures[f'{part}_hung_recovery_s']} s after", file=sys.stderr)
    connected.cancel()
    return figures


async def kill_each(site, http, options):
    rng, recoveries = random.Random(options.seed), defaultdict(list)
    parts = (list(launchers.MARKS) * options.kills)[: options.kills]
    rng.shuffle(parts)
    for part in parts:
        await asyncio.sleep(rng.uniform(1, 4))
        recoveries[part].append(await kill(site, part, http, rng))
        print(f"Killed {part}: healthy after {recoveries[part][-1]:.1f} s", file=sys.stderr)
    return {f"{part}_recovery_s": round(median(seconds), 1) for part, seconds in recoveries.items()}


async def wreak_havoc(site, http, bystander, options):
    figures = await kill_each(site, http, options)
    figures |= await hang_each(site, http, bystander, options)
    await asyncio.sleep(2)
    return figures


async def run(site, crowd, bystander, options):
    async with visitors.http_client() as http:
        return await audit.under_load(crowd, http, options.pause, wreak_havoc(site, http, bystander, options))


def main():
    parser = harness.arguments(__doc__)
    parser.add_argument("--clients", type=int, default=100)
    parser.add_argument("--kills", type=int, default=20)
    parser.add_argument("--hang", type=float, default=30, help="least seconds for which each service hangs")
    parser.add_argument(
        "--notice", type=float, default=10, help="most seconds until a caller hears of a hang"
    )
    parser.add_argument(
        "--pgbouncer", action="store_true", help="put one in transaction mode before PostgreSQL"
    )
    parser.add_argument("--pause", type=float, default=3, help="a client's mean seconds between two steps")
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--processes", type=int, default=1, help="web processes, and as many workers")
    parser.add_argument("--log", action="store_true", help="print what the site logged")
    options = parser.parse_args()
    with launchers.site(options.processes, options.pgbouncer) as site:
        crowd = visitors.crowd(options.clients, site.urls, options.seed)
        bystander = visitors.crowd(2, site.urls, options.seed)[0]
        try:
            figures, faults = asyncio.run(run(site, crowd, bystander, options))
        finally:
            if options.log:
                print(site.log(), file=sys.stderr)
        faults["not_told_of_hang"] = list(figures.values()).count(None)
        told = set().union(*(visitor.outages for visitor in crowd)) - {None, ""}
        rows = faults | audit.work_done(crowd) | {"kills": options.kills, "kinds_of_outage_shown": len(told)}
        rows |= figures
        rows |= {"tracebacks": site.log().count("Traceback (most"), "passed": not any(faults.values())}
    harness.report(rows, options.json)
    sys.exit(not rows["passed"])


if __name__ == "__main__":
    main()
