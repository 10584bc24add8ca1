"""A step as each protocol's events, and as its whole reply."""

import json
import re
import uuid

from .steps import Call, End

TOKENS_IN, TOKENS_OUT = 120, 8


def pieces(step):
    return re.findall(r"\s*\S+\s*", step.text)


def reason_of(step, usual):
    return step.reason if isinstance(step, End) else usual


class OpenAI:
    def __init__(self, step, model):
        self.step, self.call = step, isinstance(step, Call)
        self.head = {"id": "chatcmpl-1", "created": 1_700_000_000, "model": model}
        self.finish = reason_of(step, "tool_calls" if self.call else "stop")
        total = TOKENS_IN + TOKENS_OUT
        self.usage = {"prompt_tokens": TOKENS_IN, "completion_tokens": TOKENS_OUT, "total_tokens": total}

    def message(self):
        if not self.call:
            return {"role": "assistant", "content": self.step.text}
        function = {"name": self.step.name, "arguments": json.dumps(self.step.args)}
        call = {"index": 0, "id": f"call_{uuid.uuid4().hex[:9]}", "type": "function", "function": function}
        return {"role": "assistant", "tool_calls": [call]}

    def chunk(self, delta, finish=None):
        choice = {"index": 0, "delta": delta, "finish_reason": finish}
        return {**self.head, "object": "chat.completion.chunk", "choices": [choice]}

    def whole(self):
        choice = {"index": 0, "message": self.message(), "finish_reason": self.finish}
        return {**self.head, "object": "chat.completion", "choices": [choice], "usage": self.usage}

    def events(self):
        """The opening, the content and the ending."""
        deltas = [self.message()] if self.call else [{"content": piece} for piece in pieces(self.step)]
        ending = [self.chunk({}, self.finish) | {"usage": self.usage}, "[DONE]"]
        return [self.chunk({"role": "assistant"})], [self.chunk(delta) for delta in deltas], ending


class Responses:
    """OpenAI's other protocol, for its reasoning models."""

    def __init__(self, step, model):
        self.step, self.call = step, isinstance(step, Call)
        self.head = {"id": "resp_1", "object": "response", "created_at": 1_700_000_000, "model": model}
        if self.call:
            self.item = {"type": "function_call", "id": "fc_1", "call_id": f"call_{uuid.uuid4().hex[:9]}"}
            self.item |= {"name": step.name, "arguments": json.dumps(step.args)}
        else:
            content = [{"type": "output_text", "text": step.text, "annotations": []}]
            self.item = {"type": "message", "id": "msg_1", "role": "assistant", "content": content}

    def whole(self):
        usage = {"input_tokens": TOKENS_IN, "output_tokens": TOKENS_OUT}
        return {**self.head, "status": "completed", "output": [self.item], "usage": usage}

    def events(self):
        at = {"item_id": self.item["id"], "output_index": 0, "content_index": 0}
        said = [] if self.call else pieces(self.step)
        opening = [
            {"type": "response.created", "response": {**self.head, "status": "in_progress", "output": []}},
            {"type": "response.output_item.added", **at, "item": self.item | {"content": []}},
        ]
        content = [{"type": "response.output_text.delta", **at, "delta": piece} for piece in said]
        if reason := reason_of(self.step, None):
            cut = self.whole() | {"status": "incomplete", "incomplete_details": {"reason": reason}}
            return opening, content, [{"type": "response.incomplete", "response": cut}]
        return opening, content, [{"type": "response.completed", "response": self.whole()}]


class Anthropic:
    def __init__(self, step, model):
        self.step, self.call = step, isinstance(step, Call)
        usage = {"input_tokens": TOKENS_IN, "output_tokens": TOKENS_OUT}
        self.head = {"id": "msg_1", "type": "message", "role": "assistant", "model": model, "usage": usage}
        self.stop = {
            "stop_reason": reason_of(step, "tool_use" if self.call else "end_turn"),
            "stop_sequence": None,
        }

    def block(self, empty=False):
        if not self.call:
            return {"type": "text", "text": "" if empty else self.step.text}
        use = {"type": "tool_use", "id": f"toolu_{uuid.uuid4().hex[:9]}", "name": self.step.name}
        return use | {"input": {} if empty else self.step.args}

    def whole(self):
        return {**self.head, **self.stop, "content": [self.block()]}

    def events(self):
        if self.call:
            deltas = [{"type": "input_json_delta", "partial_json": json.dumps(self.step.args)}]
        else:
            deltas = [{"type": "text_delta", "text": piece} for piece in pieces(self.step)]
        opening = [
            {"type": "message_start", "message": {**self.head, "content": []}},
            {"type": "content_block_start", "index": 0, "content_block": self.block(empty=True)},
        ]
        ending = [
            {"type": "content_block_stop", "index": 0},
            {"type": "message_delta", "delta": self.stop, "usage": {"output_tokens": TOKENS_OUT}},
            {"type": "message_stop"},
        ]
        return opening, [{"type": "content_block_delta", "index": 0, "delta": d} for d in deltas], ending


class Gemini:
    def __init__(self, step, model):
        self.model, self.finish = model, reason_of(step, "STOP")
        if isinstance(step, Call):
            self.parts = [{"functionCall": {"name": step.name, "args": step.args}}]
        else:
            self.parts = [{"text": piece} for piece in pieces(step)]

    def reply(self, parts, **ending):
        return {
            "candidates": [{"content": {"role": "model", "parts": parts}, **ending}],
            "modelVersion": self.model,
            "usageMetadata": {"promptTokenCount": TOKENS_IN, "candidatesTokenCount": TOKENS_OUT},
        }

    def whole(self):
        return self.reply(self.parts, finishReason=self.finish)

    def events(self):
        return [], [self.reply([part]) for part in self.parts], [self.reply([], finishReason=self.finish)]


def frame(event):
    name = f"event: {event['type']}\n" if isinstance(event, dict) and "type" in event else ""
    return f"{name}data: {event if isinstance(event, str) else json.dumps(event)}\n\n".encode()
