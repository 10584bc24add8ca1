"""A language model's reply. All of a worker's calls share one event loop, so a slow one holds no thread."""

import asyncio
import logging
import os
import threading
import time
from concurrent.futures import Future
from functools import cache
from typing import Any

from django.db import Error as DatabaseError
from pydantic_ai import messages as ai
from pydantic_ai.direct import model_request_stream
from pydantic_ai.exceptions import ModelHTTPError
from pydantic_ai.models import ModelRequestParameters
from pydantic_ai.tools import ToolDefinition

from rag.context import Line, clipped
from rag.prompt import count_tokens
from uistate.conf import options
from uistate.errors import Refused
from uistate.redaction import redact, redact_text
from uistate.threads import in_thread

from . import briefing, delivery, keyless, usage
from .asking import Step
from .providers import choice, failures
from .providers.outcomes import Outcome
from .providers.table import PROVIDERS
from .tools import Toolbox
from .turns import Reply, Turn

MAX_REQUESTS = 4
MAX_CALLS_PER_REQUEST = 4
STEPS_TOKENS = 1200
SHOW_SECONDS = 0.1
RENEW_SECONDS = 1

logger = logging.getLogger(__name__)


@cache
def _loop(pid: int) -> asyncio.AbstractEventLoop:
    loop = asyncio.new_event_loop()
    threading.Thread(target=loop.run_forever, name="samepage-models", daemon=True).start()
    return loop


def _message(line: Line) -> ai.ModelMessage:
    if line.role == "assistant":
        return ai.ModelResponse([ai.TextPart(line.text)])
    part = ai.SystemPromptPart(line.text) if line.role == "system" else ai.UserPromptPart(line.text)
    return ai.ModelRequest([part])


class Generation:
    def __init__(self, turn: Turn, chosen: choice.Chosen) -> None:
        self.turn, self.chosen = turn, chosen
        self.reply = Reply("", "model")
        self.toolbox = Toolbox(turn, self.reply)
        self.tools = self.toolbox.definitions
        steps = turn.given.steps
        for_steps = STEPS_TOKENS if steps else 0
        self.lines = briefing.lines_for(turn, reserved=briefing.tokens_of(self.tools) + for_steps)
        self.toolbox.shown = len(self.lines) - 2
        self.messages = [_message(line) for line in self.lines]
        self.response: ai.ModelResponse | None = None
        for step in steps:
            self.replay(step, for_steps // len(steps))

    def replay(self, step: Step, tokens: int) -> None:
        """Tell the model of a call that it made to the asker's tools, and of its result."""
        call = ai.ToolCallPart(step.name, step.args, step.id)
        result = ("Failed: " if step.failed else "") + clipped(step.result, tokens, quoted=True)
        self.lines += [Line("assistant", f"{step.name}({call.args_as_json_str()})"), Line("tool", result)]
        self.messages += [
            ai.ModelResponse([call]),
            ai.ModelRequest([ai.ToolReturnPart(step.name, result, step.id)]),
        ]

    def start(self) -> Future[None]:
        return asyncio.run_coroutine_threadsafe(self.run(), _loop(os.getpid()))

    async def run(self) -> None:
        talking = asyncio.create_task(self.talk())
        try:
            if await self.relay(talking):
                await in_thread(self.conclude, talking.exception())
        except DatabaseError as error:
            logger.warning("A reply waits for the database: %s", type(error).__name__)
        except Exception:
            logger.exception("Inbox item %s failed", self.turn.item.pk)
            await in_thread(delivery.give_up, self.turn.item, delivery.FAULT)
        finally:
            talking.cancel()

    async def relay(self, talking: asyncio.Task[None]) -> bool:
        """Show the text as it grows and keep the lease. False if the reply was stopped."""
        shown, shown_at = "", time.monotonic()
        while not (await asyncio.wait([talking], timeout=SHOW_SECONDS))[0]:
            if self.reply.text != shown or time.monotonic() - shown_at > RENEW_SECONDS:
                shown, shown_at = self.reply.text, time.monotonic()
                if not await in_thread(delivery.show, self.turn.item, shown):
                    return False
        return True

    async def talk(self) -> None:
        async with asyncio.timeout(options().REPLY_SECONDS), self.chosen.model:
            for _ in range(MAX_REQUESTS):
                try:
                    response = await self.request()
                except ModelHTTPError as error:
                    # Many local models take no tools, and their servers refuse a request that has some.
                    if error.status_code != 400 or not self.tools or "tool" not in str(error.body).lower():
                        raise
                    self.tools = []
                    continue
                if not await in_thread(self.use_tools, response):
                    return
        raise Refused("The model kept calling tools and gave no answer.")

    async def request(self) -> ai.ModelResponse:
        settings: Any = {"max_tokens": await in_thread(self.book), "anthropic_cache_instructions": True}
        tools = [
            ToolDefinition(
                name=t["name"], description=t["description"], parameters_json_schema=t["parameters"]
            )
            for t in self.tools
        ]
        before = self.reply.text and f"{self.reply.text}\n\n"
        try:
            async with model_request_stream(
                self.chosen.model,
                self.messages,
                model_settings=settings,
                model_request_parameters=ModelRequestParameters(function_tools=tools),
            ) as stream:
                async for _ in stream:
                    self.response = stream.get()
                    if text := self.response.text:
                        self.reply.text = before + text
                    if len(self.reply.text) > delivery.MAX_CHARS:
                        break
                response = self.response = stream.get()
        finally:
            await in_thread(self.settle)
        ending = (
            Outcome.TOO_LONG if len(self.reply.text) > delivery.MAX_CHARS else failures.of_ending(response)
        )
        if ending.failed:
            self.reply.error = ending.told(PROVIDERS[self.chosen.provider].name)
        return response

    def book(self) -> int:
        """Count the prompt first, so that parallel replies share the cap. Returns the reply's room."""
        turn, chosen = self.turn, self.chosen
        prompt = briefing.prompt_of(turn, self.lines, self.tools, f"{chosen.provider}:{chosen.name}")
        if (room := usage.left(turn.user_id) - prompt.tokens) <= 0:
            raise Refused(f"You have used today's {options().DAILY_TOKENS:,} model tokens.")
        if not delivery.record(turn.item, prompt):
            raise Refused("The reply was stopped.")
        usage.add(turn.user_id, chosen.provider, chosen.name, prompt.tokens, calls=1)
        self.reply.prompt, self.response = prompt, None
        return min(room, options().REPLY_TOKENS)

    def settle(self) -> None:
        """Replace the estimate by the provider's count, if it gave one. A refused request costs nothing."""
        prompt, response = self.reply.prompt, self.response
        assert prompt
        booked, received = prompt.tokens, 0
        if response:
            prompt.counted = bool(response.usage.input_tokens)
            prompt.tokens = response.usage.input_tokens or booked
            received = response.usage.output_tokens or count_tokens(response.text or "")
        sent = prompt.tokens if response else 0
        usage.add(self.turn.user_id, self.chosen.provider, self.chosen.name, sent - booked, received)

    def use_tools(self, response: ai.ModelResponse) -> bool:
        """Whether the model has results to read."""
        calls = [] if self.reply.error else response.tool_calls
        self.reply.tool_calls = [
            {"id": call.tool_call_id, "name": call.tool_name, "args": redact(call.args_as_dict())}
            for call in calls
            if call.tool_name in self.toolbox.askers
        ]
        if not calls or self.reply.tool_calls:
            return False
        said = [f"{call.tool_name}({call.args_as_json_str()})" for call in calls]
        self.lines.append(Line("assistant", redact_text("\n".join(filter(None, [response.text, *said])))))
        results = []
        for number, call in enumerate(calls):
            allowed = number < MAX_CALLS_PER_REQUEST
            result = self.toolbox.call(call.tool_name, call.args_as_dict()) if allowed else "Too many calls."
            results.append(ai.ToolReturnPart(call.tool_name, result, call.tool_call_id))
            self.lines.append(Line("tool", result))
        self.messages += [response, ai.ModelRequest(results)]
        return True

    def conclude(self, error: BaseException | None) -> None:
        """When the model fails, the keyless answer stands in, with the reason beside it."""
        if isinstance(error, DatabaseError):
            raise error
        turn, reply = self.turn, self.reply
        fault = str(error) if isinstance(error, Refused) else choice.report(turn.user_id, self.chosen, error)
        if error or not (reply.text.strip() or reply.calls or reply.tool_calls):
            reply = keyless.reply(turn)
            reply.error = fault or self.reply.error or "The model gave no answer."
            reply.prompt = self.reply.prompt
        delivery.finish(turn, reply)
