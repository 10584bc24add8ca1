"""What a user does many times a day, through each interface."""

import uuid
from statistics import median

from tests.bench.support import habits, harness
from tests.bench.support.habits import rng
from tests.bench.support.timing import settled, timed

PUBLISHING_TAB = uuid.uuid4()


def get(path):
    return lambda visitor: visitor.request("GET", path.format(tab=visitor.tab, query=habits.sentence()))


def send(widget, action, name):
    return lambda visitor: visitor.finish(widget, action, **{name: rng.choice(habits.NOUNS)})


async def publish(visitor):
    state = {"widgetType": "planner", "state": {"tasks": [habits.sentence() for _ in range(5)]}}
    await visitor.request("PUT", f"/api/tabs/{PUBLISHING_TAB}/widgets/planner", json=state)


async def find_note(visitor):
    question = f"Find my note about the {' and the '.join(rng.sample(habits.NOUNS, 2))}"
    await visitor.request("POST", "/api/ask", json={"question": question, "tab": str(visitor.tab)})


async def search_history(visitor):
    """After a change, as in use: a history that stands still could be answered from memory."""
    await publish(visitor)
    await habits.search(visitor, "history", habits.sentence())


async def search_notes(visitor):
    await habits.save_note(visitor)
    await habits.search(visitor, "notes", habits.sentence())


# By the page that the user has open meanwhile.
ACTIONS = {
    "/": {
        "dashboard (page)": get("/"),
        "dashboard (page and socket)": habits.reload,
        "click (socket)": habits.click,
        "chess move (socket)": habits.move,
        "chat turn (socket)": habits.chat,
        "chat turn (API)": habits.ask,
        "tab context (API)": get("/api/tabs/{tab}/context"),
        "messages (API)": get("/api/messages"),
        "publish (API)": publish,
        "state search (API)": get("/api/ui-state/search?q={query}"),
        "history list (API)": get("/api/ui-state/history"),
        "history search (API)": get("/api/ui-state/search?scope=history&q={query}"),
        "publish, then graph search of history (API)": search_history,
        "catalog search (API)": habits.search,
    },
    "/?drawer=search": {
        "catalog search (socket)": lambda visitor: visitor.finish("search", "enter", query=habits.need()),
    },
    "/w/": {
        "workspace (page)": get("/w/"),
        "note save (socket)": habits.save_note,
        "note filter (socket)": send("workspace", "filter", "query"),
        "navigator (socket)": send("dock", "search", "query"),
        "find a note by meaning (API)": find_note,
        "save, then graph search of notes (socket, API)": search_notes,
    },
}


async def cost(action, repeats=1):
    """The median time, and the whole stack's CPU time, which includes the work left to the worker."""
    before = harness.stack_cpu_seconds()
    times = [await timed(action()) for _ in range(repeats)]
    await settled()
    return {
        "ms": round(median(times), 1),
        "cpu_ms": round((harness.stack_cpu_seconds() - before) / repeats * 1000),
    }


async def measure(visitor, repeats):
    rows = {}
    for page, actions in ACTIONS.items():
        await visitor.visit(page)
        for name, action in actions.items():
            await action(visitor)
            await settled()
            rows[name] = await cost(lambda action=action: action(visitor), repeats)
    await visitor.leave()
    return rows
