"""Testing a key with requests that generate nothing."""

import asyncio
import re
import time
from contextlib import suppress
from dataclasses import dataclass, field

import httpx2
import orjson
from pydantic import JsonValue

from ..calls import failures, network
from ..calls.outcomes import Outcome
from ..models import MAX_MODEL_CHARS
from ..options import options
from ..table import Provider

MAX_REPLY_BYTES = 8 * 1024 * 1024
MAX_MODELS = 1000
MODEL_NAME = re.compile(rf"(?!.*\.\.)[\w/~][\w./:@+~ -]{{0,{MAX_MODEL_CHARS - 1}}}", re.ASCII)
_NOT_FOR_CHAT = re.compile(
    r"embed|rerank|moderation|guard|whisper|transcribe|tts|audio|realtime|image|dall-e|sora|ocr|davinci|babbage"
)


@dataclass
class Result:
    outcome: Outcome
    response_ms: int | None = None
    retry_after: float | None = None
    models: list[str] = field(default_factory=list)


async def _fetch(
    client: httpx2.AsyncClient, path: str, post: object = None
) -> tuple[httpx2.Response, JsonValue]:
    """The response, and its body as JSON or else as text."""
    body = bytearray()
    async with client.stream("GET" if post is None else "POST", path, json=post) as response:
        async for chunk in response.aiter_bytes():
            body += chunk
            if len(body) > MAX_REPLY_BYTES:
                return response, ""
    try:
        return response, orjson.loads(body)
    except orjson.JSONDecodeError:
        return response, body.decode(errors="replace")


def _judge(provider: Provider, status: int, body: JsonValue) -> Outcome:
    if status != 200:
        outcome = failures.of_reply(provider, status, body)
        # A proxy's page of HTML says nothing about the key's permissions.
        foreign = outcome is Outcome.RESTRICTED and isinstance(body, str)
        return outcome if outcome.status and not foreign else Outcome.UNEXPECTED
    if isinstance(body, list):
        return Outcome.ACCEPTED
    if not isinstance(body, dict) or body.get("error"):
        return Outcome.UNEXPECTED
    if any(body.get(flag) for flag in ("api_key_blocked", "api_key_disabled", "team_blocked")):
        return Outcome.BLOCKED
    data = body.get("data")
    left = data.get("limit_remaining") if isinstance(data, dict) else None
    if body.get("is_available") is False or (isinstance(left, int | float) and left <= 0):
        return Outcome.NO_CREDIT
    return Outcome.ACCEPTED


def _chats(entry: dict[str, JsonValue]) -> bool:
    """Together, Gemini and Mistral say what a model is for."""
    abilities = entry.get("capabilities")
    return (
        entry.get("type", "chat") in ("chat", "model", "base", "fine-tuned")
        and "generateContent" in str(entry.get("supportedGenerationMethods", "generateContent"))
        and not (isinstance(abilities, dict) and abilities.get("completion_chat") is False)
    )


def chat_models(body: JsonValue, key: str) -> list[str]:
    entries = body.get("data") or body.get("models") if isinstance(body, dict) else body
    names = {
        str(entry.get("id") or entry.get("name") or "").removeprefix("models/")
        for entry in (entries if isinstance(entries, list) else [])
        if isinstance(entry, dict) and _chats(entry)
    }
    fit = (name for name in names if MODEL_NAME.fullmatch(name) and not _NOT_FOR_CHAT.search(name.lower()))
    return sorted((name for name in fit if len(key) < 12 or key not in name), key=str.lower)[:MAX_MODELS]


async def _ask(client: httpx2.AsyncClient, provider: Provider, key: str, result: Result) -> None:
    started = time.perf_counter()
    response, body = await _fetch(client, provider.probe)
    result.response_ms = round((time.perf_counter() - started) * 1000)
    outcome = _judge(provider, response.status_code, body)
    if provider.challenge and not outcome.failed:
        response, _ = await _fetch(client, provider.challenge, post={})
        outcome = Outcome.REJECTED if response.status_code in (401, 403) else Outcome.REACHED
    result.outcome = outcome
    if outcome is Outcome.RATE_LIMITED:
        # It reads every form of the header, but is slow to import.
        from pydantic_ai.exceptions import ModelHTTPError

        result.retry_after = ModelHTTPError(429, "", headers=response.headers).retry_after
    if not outcome.failed:
        if provider.listing:
            _, body = await _fetch(client, provider.listing)
        result.models = chat_models(body, key)


async def probe(provider: Provider, key: str) -> Result:
    """The verdict stands even if the list of models then fails to arrive."""
    result = Result(Outcome.TIMED_OUT)
    client = network.client(provider, timeout=None)
    client.base_url = httpx2.URL(provider.url)
    client.headers.update(provider.headers(key))
    with suppress(TimeoutError):
        try:
            async with client, asyncio.timeout(options().KEY_TEST_SECONDS):
                await _ask(client, provider, key, result)
        except httpx2.HTTPError:
            if result.outcome is Outcome.TIMED_OUT:
                result.outcome = Outcome.NO_CONNECTION
    return result
