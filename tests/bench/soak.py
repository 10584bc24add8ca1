"""A steady mixed load in which tabs also reconnect, with memory and connections sampled throughout."""

import asyncio
import random
import sys
from statistics import median

from django.db import connection
from redis import Redis

from samepage.home import Home
from samepage_core.database.threads import in_thread

from .support import audit, harness, launchers, visitors

SAMPLE_SECONDS = 10
QUARTERS = 4


def sample(site):
    figures = {}
    for part in ("web", "worker", "valkey"):
        (process,) = site.processes(part)
        figures[f"{part}_mib"] = round(process.memory_info().rss / 2**20, 1)
        figures[f"{part}_files"], figures[f"{part}_threads"] = process.num_fds(), process.num_threads()
    with connection.cursor() as cursor, Redis.from_url(f"unix://{Home.current().valkey_socket}") as valkey:
        cursor.execute("SELECT count(*) FROM pg_stat_activity WHERE backend_type = 'client backend'")
        figures["postgres_connections"] = cursor.fetchone()[0]
        figures["valkey_connections"] = valkey.info("clients")["connected_clients"]
    return figures


async def watch(site, crowd, minutes):
    rng, samples = random.Random(1), []
    for _ in range(max(QUARTERS, round(minutes * 60 / SAMPLE_SECONDS))):
        leaving = rng.sample(crowd, len(crowd) // 10)
        await asyncio.gather(asyncio.sleep(SAMPLE_SECONDS), *(visitor.remount() for visitor in leaving))
        samples.append(await in_thread(sample, site))
        print(samples[-1], file=sys.stderr)
    return samples


async def run(site, crowd, options):
    async with visitors.http_client() as http:
        return await audit.under_load(crowd, http, options.pause, watch(site, crowd, options.minutes))


def by_quarter(values):
    size = len(values) // QUARTERS
    return {f"quarter_{n + 1}": median(values[n * size : (n + 1) * size]) for n in range(QUARTERS)}


def main():
    parser = harness.arguments(__doc__)
    parser.add_argument("--minutes", type=float, default=20)
    parser.add_argument("--clients", type=int, default=30)
    parser.add_argument("--pause", type=float, default=5, help="a client's mean seconds between two steps")
    options = parser.parse_args()
    with launchers.site(1) as site:
        crowd = visitors.crowd(options.clients, site.urls, seed=1)
        samples, faults = asyncio.run(run(site, crowd, options))
    rows = {name: by_quarter([figures[name] for figures in samples]) for name in samples[0]}
    harness.report(rows | faults | audit.work_done(crowd), options.json)
    sys.exit(any(faults.values()))


if __name__ == "__main__":
    main()
