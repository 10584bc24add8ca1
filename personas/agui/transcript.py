"""Reading a run's messages: the question, what came before it, and the tool results since."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Literal

import orjson
from ag_ui.core import AssistantMessage, Message, ToolMessage, UserMessage

from samepage_core.errors import Refused
from samepage_core.redaction import redact_result

from ..turns import JsonObject, Step

# More than a prompt has room for. What a client sends is stored with each question.
KEPT_MESSAGES = 20
KEPT_CHARS = 4000
MAX_STEPS = 12


@dataclass
class Transcript:
    question: str | None
    instructions: str
    history: list[tuple[Literal["user", "assistant"], str]]
    steps: list[Step]


def _text(message: Message) -> str:
    """Images and other media are left out."""
    content: Any = message.content or ""
    return content if isinstance(content, str) else "\n".join(p.text for p in content if p.type == "text")


def _kept(text: str) -> str:
    """Redacted before the cut, after which JSON could not be read, nor half of a key recognised."""
    return redact_result(text)[:KEPT_CHARS]


def _arguments(text: str) -> JsonObject:
    try:
        arguments = orjson.loads(text or "{}")
    except orjson.JSONDecodeError:
        arguments = None
    if not isinstance(arguments, dict):
        raise Refused("A tool call's arguments must be a JSON object.")
    return arguments


def _steps(messages: Sequence[Message]) -> list[Step]:
    asked = (message.tool_calls or [] for message in messages if isinstance(message, AssistantMessage))
    calls = {call.id: call.function for group in asked for call in group}
    results = [message for message in messages if isinstance(message, ToolMessage)]
    if len(results) > MAX_STEPS:
        raise Refused(f"One question may lead to at most {MAX_STEPS} tool calls.")
    if any(result.tool_call_id not in calls for result in results):
        raise Refused("A tool result must follow the assistant message that made its call.")
    return [
        Step(
            id=result.tool_call_id,
            name=calls[result.tool_call_id].name,
            args=_arguments(calls[result.tool_call_id].arguments),
            result=_kept(result.error or _text(result)),
            failed=bool(result.error),
        )
        for result in results
    ]


def read(messages: list[Message]) -> Transcript:
    """There is no question if the persona had the last word, as when a client only connects."""
    rules = "\n".join(_text(message) for message in messages if message.role in ("system", "developer"))
    spoken = [message for message in messages if message.role in ("user", "assistant", "tool")]
    asked = [index for index, message in enumerate(spoken) if message.role == "user"]
    if not asked or spoken[-1].role == "assistant":
        return Transcript(question=None, instructions="", history=[], steps=[])
    before = (
        message for message in spoken[: asked[-1]] if isinstance(message, UserMessage | AssistantMessage)
    )
    earlier = [message for message in before if _text(message)]
    return Transcript(
        question=_text(spoken[asked[-1]]),
        instructions=_kept(rules),
        history=[(message.role, _kept(_text(message))) for message in earlier[-KEPT_MESSAGES:]],
        steps=_steps(spoken[asked[-1] :]),
    )
