"""A keyless answer, from the question leaving to its text arriving."""

from tests.bench.support import habits
from tests.bench.support.timing import settled, spread, timed

QUESTIONS_PER_PAGE = 50
WAYS = {"socket": habits.chat, "API": habits.ask}


async def measure(visitor, way):
    times, right = [], []

    async def ask():
        right.append(await WAYS[way](visitor))

    for page in habits.QUESTIONS:
        await visitor.visit(page)
        await settled()
        times += [await timed(ask()) for _ in range(QUESTIONS_PER_PAGE)]
    return spread(times) | {"right": sum(right), "asked": len(right)}
