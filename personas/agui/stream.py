"""One run, as AG-UI's events."""

import logging
import time
from collections.abc import AsyncGenerator, Iterable, Iterator
from contextlib import aclosing
from typing import Any, TypedDict
from uuid import uuid4

import orjson
from ag_ui import core as ag

from samepage_core.database.threads import in_thread, in_users_thread
from samepage_core.errors import Refused, Unavailable
from uistate.screen import screen

from .. import asking
from ..models import Message
from ..options import options
from . import approvals
from .context import OURS
from .threads import Thread

logger = logging.getLogger(__name__)

Events = Iterator[ag.BaseEvent]


class Ids(TypedDict):
    thread_id: str
    run_id: str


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


class Run:
    def __init__(self, thread: Thread) -> None:
        self.thread, self.user_id = thread, thread.user.pk
        self.ids = Ids(thread_id=thread.run.thread_id, run_id=thread.run.run_id)
        self.speech = Speech()

    async def events(self, answer_id: int | None) -> AsyncGenerator[ag.BaseEvent, None]:
        yield ag.RunStartedEvent(**self.ids, protocol_version=ag.PROTOCOL_VERSION)
        try:
            async with aclosing(self._batches(answer_id)) as batches:
                async for batch in batches:
                    for event in batch:
                        yield event
        except Exception as error:
            if not isinstance(error, Refused):
                logger.exception("An AG-UI run failed")
                error = Unavailable("Something went wrong on the server. Try again.")
            yield ag.RunErrorEvent(message=str(error), code=type(error).__name__)

    async def _batches(self, answer_id: int | None) -> AsyncGenerator[Iterable[ag.BaseEvent], None]:
        answer = None
        try:
            if entries := self.thread.run.resume:
                yield [*self.speech.say(await approvals.resume(self.user_id, entries)), *self.speech.end()]
                answer_id = await in_users_thread(self.user_id, self.thread.ask)
            yield await in_thread(self._snapshot)
            if answer_id is None:
                yield [ag.RunFinishedEvent(**self.ids)]
                return
            deadline = time.monotonic() + options().REPLY_SECONDS + options().WORKER_TIMEOUT_SECONDS
            async with aclosing(asking.follow(self.user_id, answer_id)) as growing:
                async for answer in growing:
                    yield self.speech.say(answer.text, answer.author)
                    if answer.pending and time.monotonic() > deadline:
                        raise Unavailable("The persona did not answer in time. Try again.")
            assert answer
            yield await in_thread(list, self._ending(answer))
        finally:
            # A client stops a run by hanging up, and the user should not pay for the rest of it.
            if answer_id and (answer is None or answer.pending):
                await in_thread(asking.stop, self.user_id, answer_id)

    def _snapshot(self) -> list[ag.BaseEvent]:
        """A snapshot replaces the client's state, so it keeps all of that and adds one key."""
        state = {} if self.thread.run.state is None else self.thread.run.state
        if not isinstance(state, dict):
            return []
        seen = screen(self.user_id, self.thread.given.tab).model_dump(mode="json", exclude_none=True)
        return [ag.StateSnapshotEvent(snapshot=state | {OURS: seen})]

    def _ending(self, answer: Message) -> Events:
        yield from self.speech.end()
        result = {"source": answer.source, "widgets": answer.widgets, "links": answer.links}
        if answer.error:
            result["error"] = answer.error
        if answer.status == Message.Status.STOPPED:
            yield ag.RunFinishedEvent(**self.ids, outcome=ag.RunFinishedCancelledOutcome())
            return
        for call in answer.tool_calls:
            yield from self.speech.call(call)
        outcome: ag.RunFinishedOutcome | None = None
        if interrupts := approvals.interrupts(self.user_id, answer.proposals):
            outcome = ag.RunFinishedInterruptOutcome(interrupts=interrupts)
        elif answer.tool_calls:
            outcome = ag.RunFinishedSuccessOutcome(pending_tool_call_ids=[c["id"] for c in answer.tool_calls])
        elif answer.error:
            raise Unavailable(answer.error)
        yield ag.RunFinishedEvent(**self.ids, result=result, outcome=outcome)
