"""A language model's reply. All of a worker's calls share one event loop, so a slow one holds no thread."""

import asyncio
import logging
import time
from typing import Any

from django.db import Error as DatabaseError
from django.db.models import F, Sum
from django.utils import timezone
from pydantic_ai import Agent, DeferredToolRequests, ExternalToolset, UsageLimitExceeded, UsageLimits
from pydantic_ai import messages as ai
from pydantic_ai.direct import model_request_stream
from pydantic_ai.exceptions import ModelHTTPError
from pydantic_ai.models import ModelRequestParameters
from pydantic_ai.models.wrapper import WrapperModel
from pydantic_ai.settings import ModelSettings

from rag.prompt import Line
from rag.prompt.text import count_tokens
from samepage_core.database.threads import in_thread
from samepage_core.errors import Refused
from samepage_core.redaction import redact

from .. import keyless, withholding
from ..lookup import finding
from ..models import Persona, Prompt, Usage
from ..options import options
from ..providers import choice
from ..providers.calls import failures
from ..providers.calls.outcomes import Outcome
from ..turns import Reply, Turn
from . import briefing, delivery, dialogue
from .tools import Toolbox

MAX_REQUESTS = 4
MAX_TOOL_CALLS = 12
SHOW_SECONDS = 0.1
RENEW_SECONDS = 1

logger = logging.getLogger(__name__)


class Generation(WrapperModel):
    """One reply, and its model as the agent sees it.

    The agent owns the loop: it checks and runs tool calls, and keeps to the limits. This class steps in
    at each request, to book its tokens, stream its text, and end the run if it was not a whole response.
    """

    def __init__(self, turn: Turn, chosen: choice.Chosen) -> None:
        super().__init__(chosen.model)
        self.turn, self.chosen = turn, chosen
        self.reply = Reply("", "model")
        self.toolbox = Toolbox(turn, self.reply)
        self.tools = self.toolbox.definitions
        for_steps = dialogue.STEPS_TOKENS if turn.given.steps else 0
        self.lines = briefing.lines_for(turn, reserved=briefing.tokens_of(self.tools) + for_steps)
        # All but the system prompt and the question.
        self.toolbox.shown = len(self.lines) - 2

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
        agent = Agent(
            self,
            name="persona",
            tools=self.toolbox.own,
            toolsets=[ExternalToolset(list(self.toolbox.askers.values()))],
            output_type=[str, None, DeferredToolRequests],
            retries=MAX_REQUESTS,
        )
        # A host that traces its own agents would export our users' prompts.
        agent.instrument = False
        history = dialogue.messages_of(self.lines, self.turn.given.steps)
        limits = UsageLimits(request_limit=MAX_REQUESTS, tool_calls_limit=MAX_TOOL_CALLS)
        try:
            async with asyncio.timeout(options().REPLY_SECONDS):
                result = await agent.run(message_history=history, usage_limits=limits)
        except UsageLimitExceeded:
            raise Refused("The model kept calling tools and gave no answer.") from None
        if isinstance(result.output, DeferredToolRequests):
            self.reply.tool_calls = [
                {"id": call.tool_call_id, "name": call.tool_name, "args": redact(call.args_as_dict())}
                for call in result.output.calls
            ]

    def prepare_messages(
        self, messages: list[ai.ModelMessage], model_request_parameters: ModelRequestParameters | None = None
    ) -> list[ai.ModelMessage]:
        """Unchanged: the agent would tell some models to obey <system> tags, which a screen can show."""
        return messages

    async def request(
        self,
        messages: list[ai.ModelMessage],
        model_settings: ModelSettings | None,
        model_request_parameters: ModelRequestParameters,
    ) -> ai.ModelResponse:
        try:
            response = await self.stream(messages, model_request_parameters if self.tools else None)
        except ModelHTTPError as error:
            # Many local models take no tools, and their servers refuse a request that has some.
            if error.status_code != 400 or not self.tools or "tool" not in str(error.body).lower():
                raise
            self.tools = []
            response = await self.stream(messages, None)
        overlong = len(self.reply.text) > delivery.MAX_CHARS
        ending = Outcome.TOO_LONG if overlong else failures.of_ending(response)
        self.reply.error = ending.complaint(self.chosen.provider)
        # An empty response ends the agent's run, with none of its tool calls made.
        return ai.ModelResponse([]) if self.reply.error else response

    async def stream(
        self, messages: list[ai.ModelMessage], offer: ModelRequestParameters | None
    ) -> ai.ModelResponse:
        prompt, room = await in_thread(self.book, [*self.lines, *dialogue.tool_lines(messages)])
        settings: Any = {"max_tokens": room, "anthropic_cache_instructions": True}
        before = f"{self.reply.text}\n\n" if self.reply.text else ""
        response = None
        try:
            async with model_request_stream(
                self.wrapped,
                messages,
                model_settings=settings,
                model_request_parameters=offer,
                instrument=False,
            ) as stream:
                async for _ in stream:
                    response = stream.get()
                    if text := response.text:
                        self.reply.text = before + text
                    if len(self.reply.text) > delivery.MAX_CHARS:
                        break
                response = stream.get()
                return response
        finally:
            await in_thread(self.settle, prompt, response)

    def check_consent(self) -> None:
        """Each request repeats all that the reply was told, so all of that must still be allowed."""
        turn = self.turn
        if not Persona.objects.filter(pk=turn.persona.pk, enabled=True, outside=False).exists():
            raise Refused(delivery.GONE)
        withdrawn = turn.notes_read - finding.readable(turn.room_now(), turn.notes_read)
        if withdrawn or withholding.covers(turn.user_id, turn.began):
            raise Refused("What personas may read has changed, so nothing more was sent. Ask again.")

    def book(self, lines: list[Line]) -> tuple[Prompt, int]:
        """Count the prompt first, so that parallel replies share the cap. With the reply's room."""
        turn, chosen = self.turn, self.chosen
        prompt = briefing.prompt_of(turn, lines, self.tools, f"{chosen.provider}:{chosen.name}")
        today = Usage.objects.filter(user_id=turn.user_id, day=timezone.now().date())
        used = today.aggregate(tokens=Sum(F("input_tokens") + F("output_tokens"), default=0))["tokens"]
        if (room := options().DAILY_TOKENS - used - prompt.tokens) <= 0:
            raise Refused(f"You have used today's {options().DAILY_TOKENS:,} model tokens.")
        self.check_consent()
        if not delivery.record(turn, prompt):
            raise Refused("The reply was stopped.")
        self.count(calls=1, input_tokens=prompt.tokens)
        return prompt, min(room, options().REPLY_TOKENS)

    def settle(self, prompt: Prompt, response: ai.ModelResponse | None) -> None:
        """Replace the estimate by the provider's count, if it gave one. A refused request costs nothing."""
        sent = received = 0
        if response:
            sent = response.usage.input_tokens or prompt.tokens
            received = response.usage.output_tokens or count_tokens(response.text or "")
            Prompt.objects.filter(pk=prompt.pk).update(tokens=sent, counted=bool(response.usage.input_tokens))
        self.count(input_tokens=sent - prompt.tokens, output_tokens=received)

    def count(self, **amounts: int) -> None:
        day, chosen = timezone.now().date(), self.chosen
        row, _ = Usage.objects.get_or_create(
            user_id=self.turn.user_id, day=day, provider=chosen.provider, model=chosen.name
        )
        Usage.objects.filter(pk=row.pk).update(**{name: F(name) + more for name, more in amounts.items()})

    def conclude(self, error: BaseException | None) -> None:
        """When the model fails, the keyless answer stands in, with the reason beside it."""
        if isinstance(error, DatabaseError):
            raise error
        turn, reply = self.turn, self.reply
        fault = str(error) if isinstance(error, Refused) else choice.report(turn.user_id, self.chosen, error)
        if error or not (reply.text.strip() or reply.calls or reply.tool_calls):
            reply = keyless.reply(turn)
            reply.error = fault or self.reply.error or "The model gave no answer."
        delivery.finish(turn, reply)
