"""Widget events a second, round trip, bytes and memory: Samepage beside its peers, on the same work."""

import asyncio
import json
import os
import random
import time
from statistics import mean, median

import psutil

from uistate.models import WidgetState

from . import peers
from .support import clients, harness

CLIENTS = 50
SYSTEMS = {
    "samepage": clients.Samepage,
    "djust": clients.Djust,
    "textbook": clients.Textbook,
    "echo": clients.Echo,
}


async def throughput(group, seconds, rng):
    async def work(client):
        sizes = []
        while time.perf_counter() < started + seconds:
            sizes.append(await client.toggle(rng.randrange(8)))
        return sizes

    started, cpu = time.perf_counter(), harness.stack_cpu_seconds()
    sizes = [size for sizes in await asyncio.gather(*map(work, group)) for size in sizes]
    rate = len(sizes) / (time.perf_counter() - started)
    return rate, mean(sizes), (harness.stack_cpu_seconds() - cpu) / len(sizes)


async def round_trip(client, rng):
    started = time.perf_counter()
    await client.toggle(rng.randrange(8))
    return time.perf_counter() - started


async def measure(kind, server, users, options):
    def opened():
        return asyncio.gather(*(kind(*user).open(server.url) for user in users))

    rng, process, group = random.Random(1), psutil.Process(server.process.pid), await opened()
    await throughput(group, options.seconds, rng)
    runs = [await throughput(group, options.seconds, rng) for _ in range(options.runs)]
    rate, size, cpu = map(median, zip(*runs, strict=True))
    await asyncio.sleep(2)
    p50 = median([await round_trip(group[0], rng) for _ in range(1000)])
    before = process.memory_info().rss
    idle = [client for _ in range(options.sockets // len(users)) for client in await opened()]
    await asyncio.sleep(3)
    memory = (process.memory_info().rss - before) / max(1, len(idle))
    await asyncio.gather(*(client.socket.close() for client in group + idle))
    figures = {"events_per_s": round(rate), "p50_ms": round(p50 * 1000, 3), "bytes_per_update": round(size)}
    return group, figures | {
        "kib_per_socket": round(memory / 1024, 1),
        "cpu_ms_per_event": round(cpu * 1000, 3),
    }


def check_stored(group):
    for client in group:
        stored = WidgetState.objects.get(user=client.user, tab__key=client.tab)
        assert [row["status"] for row in stored.state["rows"]] == client.statuses
        assert (stored.command, stored.version) == (client.sent, client.sent + 1)


def main():
    parser = harness.arguments(__doc__)
    parser.add_argument("--only", nargs="+", choices=SYSTEMS, default=list(SYSTEMS))
    parser.add_argument("--seconds", type=float, default=4)
    parser.add_argument("--runs", type=int, default=3)
    parser.add_argument("--sockets", type=int, default=2000)
    options = parser.parse_args()
    harness.allow_many_files()
    os.environ["SAMEPAGE_TEST_OPTIONS"] = json.dumps({"MAX_COMMANDS_PER_SECOND": 10**6})
    rows = {}
    with harness.stack() as stack:
        users = list(harness.sign_in(CLIENTS))
        harness.wait_until_idle()
        if "samepage" in options.only:
            group, rows["samepage"] = asyncio.run(measure(clients.Samepage, stack.web, users, options))
            check_stored(group)
        # The peers get the machine to themselves.
        stack.web.stop()
        stack.worker.stop()
        for name in options.only:
            if name != "samepage":
                with peers.running(name) as peer:
                    rows[name] = asyncio.run(measure(SYSTEMS[name], peer, users, options))[1]
    harness.report(rows, options.json)


if __name__ == "__main__":
    main()
