"""Kill every part of the site with SIGKILL while visitors work, then look for anything lost or doubled."""

import asyncio
import random
import sys
import time
from collections import defaultdict
from statistics import median

import httpx

from . import audit, harness, launchers, visitors

RECOVERY_SECONDS = 300


async def healthy(http, url):
    try:
        return (await http.get(f"{url}/healthz")).status_code == 200
    except httpx.TransportError:
        return False


async def kill(site, part, http, rng):
    """Returns the seconds until the part was replaced and every web process called the site healthy."""
    victim, started = rng.choice(before := site.processes(part)), time.monotonic()
    victim.kill()
    async with asyncio.timeout(RECOVERY_SECONDS):
        while True:
            await asyncio.sleep(0.25)
            replaced = victim not in (now := site.processes(part)) and len(now) == len(before)
            if replaced and all(await asyncio.gather(*(healthy(http, url) for url in site.urls))):
                return time.monotonic() - started


async def wreak_havoc(site, http, options):
    rng, recoveries = random.Random(options.seed), defaultdict(list)
    parts = (list(launchers.MARKS) * options.kills)[: options.kills]
    rng.shuffle(parts)
    for part in parts:
        await asyncio.sleep(rng.uniform(1, 4))
        recoveries[part].append(await kill(site, part, http, rng))
        print(f"Killed {part}: healthy after {recoveries[part][-1]:.1f} s", file=sys.stderr)
    await asyncio.sleep(2)
    return {part: round(median(seconds), 1) for part, seconds in recoveries.items()}


async def run(site, crowd, options):
    async with visitors.http_client() as http:
        return await audit.under_load(crowd, http, options.pause, wreak_havoc(site, http, options))


def main():
    parser = harness.arguments(__doc__)
    parser.add_argument("--clients", type=int, default=100)
    parser.add_argument("--kills", type=int, default=20)
    parser.add_argument("--pause", type=float, default=3, help="a client's mean seconds between two steps")
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--processes", type=int, default=1, help="web processes, and as many workers")
    parser.add_argument("--log", action="store_true", help="print what the site logged")
    options = parser.parse_args()
    with launchers.site(options.processes) as site:
        crowd = visitors.crowd(options.clients, site.urls, options.seed)
        try:
            recoveries, faults = asyncio.run(run(site, crowd, options))
        finally:
            if options.log:
                print(site.log(), file=sys.stderr)
        told = set().union(*(visitor.outages for visitor in crowd)) - {None, ""}
        rows = faults | audit.work_done(crowd) | {"kills": options.kills, "kinds_of_outage_shown": len(told)}
        rows |= {f"{part}_recovery_s": seconds for part, seconds in recoveries.items()}
        rows |= {"tracebacks": site.log().count("Traceback (most"), "passed": not any(faults.values())}
    harness.report(rows, options.json)
    sys.exit(not rows["passed"])


if __name__ == "__main__":
    main()
