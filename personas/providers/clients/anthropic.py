import logging
from typing import Any

import httpx2
from anthropic import AsyncAnthropic
from pydantic_ai.models import Model
from pydantic_ai.models.anthropic import AnthropicModel
from pydantic_ai.providers.anthropic import AnthropicProvider
from pydantic_ai.settings import ModelSettings

from ..table import Provider

# With ANTHROPIC_LOG=debug, it would write whole prompts to the log.
logging.getLogger("anthropic._base_client").setLevel(logging.INFO)


class Client(AsyncAnthropic):
    """No argument turns ANTHROPIC_CUSTOM_HEADERS off, and each copy of a client reads it again."""

    def __init__(self, **arguments: Any) -> None:
        super().__init__(**arguments)
        self._custom_headers = arguments.get("default_headers") or {}


def model(
    provider: Provider, key: str, name: str, http: httpx2.AsyncClient, settings: ModelSettings
) -> Model:
    sdk = Client(api_key=key, base_url=provider.chat_url, http_client=http, open_telemetry=False)
    return AnthropicModel(name, provider=AnthropicProvider(anthropic_client=sdk), settings=settings)
