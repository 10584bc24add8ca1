"""A prompt's lines as pydantic-ai's messages, and the tool calls in those as lines."""

from collections.abc import Iterator

from pydantic_ai import messages as ai

from rag.prompt import Line
from rag.prompt.text import clipped
from samepage_core.redaction import redact_text

from ..turns import Step

STEPS_TOKENS = 1200


def _message(line: Line) -> ai.ModelMessage:
    if line.role == "assistant":
        return ai.ModelResponse([ai.TextPart(line.text)])
    part = ai.SystemPromptPart(line.text) if line.role == "system" else ai.UserPromptPart(line.text)
    return ai.ModelRequest([part])


def messages_of(lines: list[Line], steps: list[Step]) -> list[ai.ModelMessage]:
    """`steps` are the calls that the model has made to the asker's tools."""
    messages = [_message(line) for line in lines]
    for step in steps:
        result = clipped(step.result, STEPS_TOKENS // len(steps), quoted=True)
        if step.failed:
            result = f"Failed: {result}"
        messages.append(ai.ModelResponse([ai.ToolCallPart(step.name, step.args, step.call_id)]))
        messages.append(ai.ModelRequest([ai.ToolReturnPart(step.name, result, step.call_id)]))
    return messages


def tool_lines(messages: list[ai.ModelMessage]) -> Iterator[Line]:
    for message in messages:
        if isinstance(message, ai.ModelResponse) and message.tool_calls:
            said = [f"{call.tool_name}({call.args_as_json_str()})" for call in message.tool_calls]
            yield Line("assistant", redact_text("\n".join(filter(None, [message.text, *said]))))
        for part in message.parts:
            if isinstance(part, ai.ToolReturnPart):
                yield Line("tool", part.model_response_str())
            elif isinstance(part, ai.RetryPromptPart):
                yield Line("tool", redact_text(part.model_response()))
