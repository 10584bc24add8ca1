"""Reading a run's messages: the question, what came before it, and the tool results since."""

from collections.abc import Sequence
from typing import Any

import orjson
from ag_ui.core import AssistantMessage, Message, ToolMessage

from samepage_core.errors import Refused

from ..turns import JsonObject, Step

# More than a prompt has room for. What a client sends is stored with each question.
KEPT_MESSAGES = 20
KEPT_CHARS = 4000
MAX_STEPS = 12


def _text(message: Message) -> str:
    """Images and other media are left out."""
    content: Any = message.content or ""
    return content if isinstance(content, str) else "\n".join(p.text for p in content if p.type == "text")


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
            result=(result.error or _text(result))[:KEPT_CHARS],
            failed=bool(result.error),
        )
        for result in results
    ]


def read(messages: list[Message]) -> tuple[str | None, dict[str, object]]:
    """The question, and fields of its `Given`. None if the persona had the last word, as on connecting."""
    rules = "\n".join(_text(message) for message in messages if message.role in ("system", "developer"))
    spoken = [message for message in messages if message.role in ("user", "assistant", "tool")]
    asked = [index for index, message in enumerate(spoken) if message.role == "user"]
    if not asked or spoken[-1].role == "assistant":
        return None, {}
    earlier = [message for message in spoken[: asked[-1]] if message.role != "tool" and _text(message)]
    return _text(spoken[asked[-1]]), {
        "instructions": rules[:KEPT_CHARS],
        "history": [(message.role, _text(message)[:KEPT_CHARS]) for message in earlier[-KEPT_MESSAGES:]],
        "steps": _steps(spoken[asked[-1] :]),
    }
