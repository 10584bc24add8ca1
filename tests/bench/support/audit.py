"""What visitors were told, against what is stored. Every count here must be zero."""

import asyncio
import sys
import time
from collections import Counter
from difflib import unified_diff

from django.contrib.auth import get_user_model
from django.db.models import Q

from personas.models import Message
from rag import passages
from rag.models import Passage
from samepage_core.database.threads import in_thread
from samepage_core.messaging import hub
from searchgraph.models import Run
from uistate.models import Event, WidgetState

SETTLE_SECONDS = 240


def state_faults(visitor):
    stored = {row.instance: row for row in WidgetState.objects.filter(tab__key=visitor.key)}
    reading = stored["gauge"].state["reading"] if "gauge" in stored else 0
    # A toggle that was lost and one that ran twice look alike.
    toggled = [row["status"] for row in stored["table"].state["rows"]] != visitor.statuses
    typed = stored["basket"].private["gift_message"] != visitor.typed
    return {"lost": toggled + typed + (reading < visitor.published)}


def user_faults(user, tabs):
    marks = len(get_user_model().objects.get(pk=user.pk).last_name) - sum(tab.marks for tab in tabs)
    questions = Message.objects.filter(user=user, question=None, tip=None)
    asked = Counter(question for tab in tabs for question in tab.questions)
    stored = Counter(questions.values_list("text", flat=True))
    answered = Q(answer__status=Message.Status.DONE, answer__error="", answer__text__gt="")
    embedded = Passage.objects.filter(user=user, source=passages.STATE, pending=None, vectors__isnull=False)
    summaries = dict(embedded.values_list("key", "meta__summary"))
    live = WidgetState.objects.live().filter(user=user).values_list("id", "summary")
    return {
        "lost": max(0, -marks) + (asked - stored).total(),
        "ran_twice": max(0, marks) + (stored - asked).total(),
        "unanswered": questions.count() - questions.filter(answered).count(),
        "unfinished_searches": Run.objects.filter(user=user, waiting=True).count(),
        "not_embedded": sum(summaries.get(str(pk)) != summary for pk, summary in live),
    }


def stored_faults(visitors):
    faults = Counter()
    for visitor in visitors:
        faults.update(state_faults(visitor))
    for user in {visitor.user for visitor in visitors}:
        faults.update(user_faults(user, [visitor for visitor in visitors if visitor.user == user]))
    return faults


def busy():
    return (
        WidgetState.objects.filter(dirty=True).exists()
        or Run.objects.filter(waiting=True).exists()
        or Event.objects.exists()
        or Passage.objects.filter(pending__isnull=False).exists()
        or Message.objects.filter(status=Message.Status.PENDING).exists()
    )


async def at_rest(visitors):
    """What the tabs show once updates have stopped. On a busy machine, the last ones take a while."""
    shown = None
    while shown != (shown := [dict(visitor.html) for visitor in visitors]):
        await asyncio.sleep(2 * hub.PULSE_SECONDS)
        await asyncio.gather(*(visitor.ping() for visitor in visitors))
    return shown


async def faults(visitors):
    deadline = time.monotonic() + SETTLE_SECONDS
    await asyncio.gather(*(visitor.mounted.wait() for visitor in visitors))
    while await in_thread(busy) and time.monotonic() < deadline:  # noqa: ASYNC110
        await asyncio.sleep(1)
    found = await in_thread(stored_faults, visitors)
    shown = await at_rest(visitors)
    # A mount renders from the database alone.
    await asyncio.gather(*(visitor.remount() for visitor in visitors))
    stale = [
        (html, visitor.html) for html, visitor in zip(shown, visitors, strict=True) if html != visitor.html
    ]
    for html, stored in stale[:5]:
        print(
            *unified_diff(*("".join(side.values()).splitlines() for side in (html, stored)), n=1),
            sep="\n",
            file=sys.stderr,
        )
    found["stale_tabs"] = len(stale)
    found["wrong_statuses"] = sum(visitor.counts["wrong_statuses"] for visitor in visitors)
    return dict(found)


def work_done(visitors):
    counts = sum((visitor.counts for visitor in visitors), Counter())
    questions = sum(len(visitor.questions) for visitor in visitors)
    return {name: counts[name] for name in ("commands", "resent", "mounts", "searches")} | {
        "questions": questions
    }


async def under_load(visitors, http, pause, meanwhile):
    """Keep the visitors busy until the coroutine `meanwhile` ends. Returns its result, and the faults."""
    ending = asyncio.Event()
    async with asyncio.TaskGroup() as tasks:
        sockets = [tasks.create_task(visitor.stay_connected()) for visitor in visitors]
        await asyncio.gather(*(visitor.mounted.wait() for visitor in visitors))
        wandering = [tasks.create_task(visitor.wander(http, pause, ending)) for visitor in visitors]
        result = await meanwhile
        ending.set()
        await asyncio.wait_for(asyncio.gather(*wandering), SETTLE_SECONDS)
        found = await faults(visitors)
        found["search_broken"] = int(not await visitors[0].search_over_http(http))
        for socket in sockets:
            socket.cancel()
    return result, found
