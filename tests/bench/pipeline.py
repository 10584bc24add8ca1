"""From state to search, tips, answers and prompts; a dashboard's load; and how many users a site carries."""

import asyncio

from samepage.options import options
from samepage_core.database.threads import in_thread

from .flow import answering, crowd, freshness, loading, tokens, usage
from .support import habits, harness
from .support.timing import settled
from .support.visitor import Visitor, accounts

FRESH_MS = 500


async def newcomers(stack, count):
    return [Visitor(stack.url, *account) for account in await in_thread(accounts, count)]


async def stepped(stack, steps, arrive, measure):
    """Add visitors step by step, and stop after the first step that is not carried."""
    visitors, rows = [], {}
    for count in steps:
        for visitor in await newcomers(stack, count - len(visitors)):
            visitors.append(await arrive(visitor, len(visitors)))
        await settled()
        rows[str(count)] = await usage.with_cores(stack, measure(visitors))
        if not rows[str(count)]["carried"]:
            break
    await asyncio.gather(*(visitor.close() for visitor in visitors))
    return rows


async def changing_tabs(stack, args):
    async def measure(visitors):
        row = await freshness.measure(visitors, args.seconds)
        return {"carried": max(row.values()) < FRESH_MS, **row}

    return await stepped(stack, args.tabs, lambda visitor, _: visitor.show("pump", "chat"), measure)


async def keyless_answer(stack, args):
    rows = {}
    for way, visitor in zip(answering.WAYS, await newcomers(stack, 2), strict=True):
        rows[way] = await answering.measure(visitor, way)
        await visitor.close()
    return rows


async def prompt_tokens(stack, args):
    return await tokens.measure(await newcomers(stack, 2), args.tokenizer)


async def dashboard_widgets(stack, args):
    (visitor,) = await newcomers(stack, 1)
    return {str(widgets): await loading.measure(visitor, widgets) for widgets in (4, 50)}


async def concurrent_users(stack, args):
    def arrive(visitor, number):
        return visitor.visit(list(habits.QUESTIONS)[number % 2])

    return await stepped(stack, args.users, arrive, lambda all_: crowd.measure(all_, args.seconds))


PARTS = {
    part.__name__: part
    for part in (keyless_answer, prompt_tokens, dashboard_widgets, changing_tabs, concurrent_users)
}


def main():
    parser = harness.arguments(__doc__)
    parser.add_argument("--only", nargs="+", choices=PARTS, default=list(PARTS))
    parser.add_argument("--seconds", type=int, default=10, help="of each step of load")
    parser.add_argument("--tabs", type=int, nargs="+", default=[50, 100, 150, 200, 300])
    parser.add_argument("--users", type=int, nargs="+", default=[50, 100, 150, 200, 300])
    parser.add_argument("--tokenizer", default=options().EMBEDDING_MODEL, help="a Hugging Face model's name")
    args = parser.parse_args()
    harness.allow_many_files()
    tables = {}
    with harness.stack() as stack:
        for name in args.only:
            harness.wait_until_idle()
            tables[name] = asyncio.run(PARTS[name](stack, args))
            harness.report_table(name, tables[name])
    if args.json:
        harness.report(tables, as_json=True)


if __name__ == "__main__":
    main()
