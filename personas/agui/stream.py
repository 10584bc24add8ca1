"""One run, as AG-UI's events."""

import logging
import time
from collections.abc import AsyncIterator, Iterator
from contextlib import aclosing
from functools import partial
from typing import Any
from uuid import uuid4

import orjson
from ag_ui import core as ag
from ag_ui.encoder import EventEncoder

from samepage_core.database.threads import in_thread, in_users_thread
from samepage_core.errors import Refused, Unavailable
from uistate.screen import screen

from .. import asking
from ..models import Message
from ..options import options
from . import approvals
from .context import OURS
from .threads import Thread

ENCODER = EventEncoder()

logger = logging.getLogger(__name__)

Events = Iterator[ag.BaseEvent]


class Speech:
    """Turns a text that grows into deltas. A text that was replaced begins another message."""

    def __init__(self) -> None:
        self.id, self.sent = str(uuid4()), ""

    def say(self, text: str, author: str | None = None) -> Events:
        if not text.startswith(self.sent):
            yield from self.end()
        if text and not self.sent:
            self.id = str(uuid4())
            yield ag.TextMessageStartEvent(message_id=self.id, role="assistant", name=author)
        if delta := text[len(self.sent) :]:
            yield ag.TextMessageContentEvent(message_id=self.id, delta=delta)
        self.sent = text

    def end(self) -> Events:
        if self.sent:
            yield ag.TextMessageEndEvent(message_id=self.id)
        self.sent = ""

    def call(self, call: dict[str, Any]) -> Events:
        yield ag.ToolCallStartEvent(
            tool_call_id=call["id"], tool_call_name=call["name"], parent_message_id=self.id
        )
        yield ag.ToolCallArgsEvent(tool_call_id=call["id"], delta=orjson.dumps(call["args"]).decode())
        yield ag.ToolCallEndEvent(tool_call_id=call["id"])


def _snapshot(thread: Thread) -> list[ag.BaseEvent]:
    """A snapshot replaces the client's state, so it keeps all of that and adds one key."""
    state = {} if thread.run.state is None else thread.run.state
    if not isinstance(state, dict):
        return []
    seen = screen(thread.user.pk, thread.given.tab).model_dump(mode="json", exclude_none=True)
    return [ag.StateSnapshotEvent(snapshot=state | {OURS: seen})]


def _ending(run: ag.RunAgentInput, answer: Message, speech: Speech) -> Events:
    finished = partial(ag.RunFinishedEvent, thread_id=run.thread_id, run_id=run.run_id)
    if answer.status == Message.Status.STOPPED:
        yield finished(outcome=ag.RunFinishedCancelledOutcome())
        return
    for call in answer.tool_calls:
        yield from speech.call(call)
    result = {"source": answer.source, "widgets": answer.widgets, "links": answer.links}
    if answer.error:
        result["error"] = answer.error
    outcome: ag.RunFinishedOutcome | None = None
    if interrupts := approvals.interrupts(answer.user_id, answer.proposals):
        outcome = ag.RunFinishedInterruptOutcome(interrupts=interrupts)
    elif answer.tool_calls:
        outcome = ag.RunFinishedSuccessOutcome(pending_tool_call_ids=[c["id"] for c in answer.tool_calls])
    elif answer.error:
        raise Unavailable(answer.error)
    yield finished(result=result, outcome=outcome)


def _encoded(*events: ag.BaseEvent) -> str:
    return "".join(map(ENCODER.encode, events))


async def frames(thread: Thread, answer_id: int | None) -> AsyncIterator[str]:
    run, user_id = thread.run, thread.user.pk
    speech, answer = Speech(), None
    try:
        yield _encoded(
            ag.RunStartedEvent(
                thread_id=run.thread_id, run_id=run.run_id, protocol_version=ag.PROTOCOL_VERSION
            )
        )
        if run.resume:
            yield _encoded(*speech.say(await approvals.resume(user_id, run.resume)), *speech.end())
            answer_id = await in_users_thread(user_id, thread.ask)
        yield _encoded(*await in_thread(_snapshot, thread))
        if answer_id is None:
            yield _encoded(ag.RunFinishedEvent(thread_id=run.thread_id, run_id=run.run_id))
            return
        deadline = time.monotonic() + options().REPLY_SECONDS + options().WORKER_TIMEOUT_SECONDS
        async with aclosing(asking.follow(user_id, answer_id)) as growing:
            async for answer in growing:
                yield _encoded(*speech.say(answer.text, answer.author))
                if answer.pending and time.monotonic() > deadline:
                    raise Unavailable("The persona did not answer in time. Try again.")
        assert answer
        yield _encoded(*speech.end())
        yield _encoded(*await in_thread(list, _ending(run, answer, speech)))
    except Exception as error:
        if not isinstance(error, Refused):
            logger.exception("An AG-UI run failed")
            error = Unavailable("Something went wrong on the server. Try again.")
        yield _encoded(ag.RunErrorEvent(message=str(error), code=type(error).__name__))
    finally:
        # A client stops a run by hanging up, and the user should not pay for the rest of it.
        if answer_id and (answer is None or answer.pending):
            await in_thread(asking.stop, user_id, answer_id)
