"""Every feature through each interface, at an ordinary size and at ten times that.

`ordinary` is an ordinary account on a site with 100,000 history rows and as many messages. `crowded` is
the same account once the site has a million of each. `tenfold` is an account ten times as large on that site.
"""

import asyncio
from collections import defaultdict
from typing import NamedTuple

from samepage_core.database.threads import in_thread

from .breadth import bulk, console, everyday, launch, upkeep
from .breadth.seeding import Seeder
from .support import furniture, harness
from .support.timing import settled
from .support.visitor import Visitor, accounts

SITE_ROWS = 1_000_000


class Size(NamedTuple):
    widgets: int
    notes: int
    messages: int
    history: int
    games: int
    records: int


ORDINARY = Size(widgets=5, notes=500, messages=1000, history=2000, games=100, records=200)
TENFOLD = Size(*(10 * count for count in ORDINARY))


class Run:
    def __init__(self, url, args):
        self.url, self.args = url, args
        self.tables = defaultdict(lambda: defaultdict(dict))

    async def seed(self, visitor, size, share):
        """Give the visitor's account this size, and the site this share of its rows."""
        await settled()
        await in_thread(self.seeder.tables, round(self.args.table_rows * share))
        await in_thread(self.seeder.messages, visitor.user, size.messages, round(SITE_ROWS * share))
        await in_thread(self.seeder.history, visitor.user, size.history, round(SITE_ROWS * share))
        await in_thread(self.seeder.analyze)
        await in_thread(furniture.fill_dashboard, visitor.user, size.widgets)

    async def everyday(self, column, visitor):
        await settled()
        for name, cost in (await everyday.measure(visitor, self.args.repeats)).items():
            self.tables["everyday"][name] |= {f"{column}_{unit}": value for unit, value in cost.items()}

    def note_bulk(self, column, times):
        for name, milliseconds in times.items():
            self.tables["bulk"][name][f"{column}_ms"] = round(milliseconds)

    def note_waits(self, when, rows):
        self.tables["held_up_by_embedding"] |= {f"{name}, {when}": row for name, row in rows.items()}

    async def measure(self):
        first, small, large = (Visitor(self.url, *account) for account in await in_thread(accounts, 3))
        await everyday.measure(first, 1)
        self.seeder = await in_thread(Seeder, first.user)

        await self.seed(small, ORDINARY, 0.1)
        self.note_bulk("ordinary", {"import notes (API)": await bulk.import_notes(small, ORDINARY.notes)})
        await self.everyday("ordinary", small)

        await self.seed(large, TENFOLD, 0.9)
        self.note_waits("idle", await bulk.waits(first))
        self.note_bulk("tenfold", {"import notes (API)": await bulk.import_notes(large, TENFOLD.notes)})
        self.note_waits("embedding", await bulk.waits_during_embedding(first))
        await self.everyday("crowded", small)
        await self.everyday("tenfold", large)

        self.tables["admin"] = await console.measure(first)
        self.note_bulk("ordinary", await bulk.measure(small, ORDINARY))
        self.note_bulk("tenfold", await bulk.measure(large, TENFOLD))
        return self.tables


def main():
    parser = harness.arguments(__doc__)
    parser.add_argument("--repeats", type=int, default=9)
    parser.add_argument("--table-rows", type=int, default=100_000, help="in each of a dozen further tables")
    args = parser.parse_args()
    with launch.site() as site:
        whole = {"first_start_s": round(site.seconds, 1), "fresh_pss_mb": launch.megabytes()}
        tables = asyncio.run(Run(site.url, args).measure())
        whole["worked_pss_mb"] = launch.megabytes()
        whole |= {f"of_which_{part}": launch.megabytes(part) for part in ("worker", "daphne", "postgres")}
        whole |= upkeep.measure()
        whole["idle_cpu_percent"] = launch.idle_percent()
    with launch.site() as site:
        whole["restart_s"] = round(site.seconds, 1)
    tables["whole_stack"] = whole
    for name, rows in tables.items():
        harness.report_table(name, rows)
    if args.json:
        harness.report(tables, as_json=True)


if __name__ == "__main__":
    main()
