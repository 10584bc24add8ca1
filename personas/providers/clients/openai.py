from typing import Any

import httpx2
from openai import AsyncOpenAI, omit
from pydantic_ai.models import Model
from pydantic_ai.models.openai import OpenAIChatModel, OpenAIResponsesModel
from pydantic_ai.profiles.openai import OpenAIModelProfile
from pydantic_ai.providers import infer_provider_class
from pydantic_ai.providers.openai_compatible import OpenAICompatibleProvider
from pydantic_ai.settings import ModelSettings

from ..table import Provider


class Client(AsyncOpenAI):
    """No argument turns OPENAI_CUSTOM_HEADERS and the like off, and each copy reads them again."""

    def __init__(self, **arguments: Any) -> None:
        super().__init__(**arguments)
        self._custom_headers = arguments.get("default_headers") or {}
        self.organization = self.project = self.admin_api_key = None


def model(
    provider: Provider, key: str, name: str, http: httpx2.AsyncClient, settings: ModelSettings
) -> Model:
    sdk = Client(api_key=key, base_url=provider.chat_url, http_client=http)
    slug = provider.slug
    # Without a finish reason, a stream that was cut would pass for a whole answer.
    profile = OpenAIModelProfile(openai_chat_streaming_requires_finish_reason=slug != "compatible")
    if slug in ("openai", "together", "deepseek", "openrouter", "ollama"):
        service_class: Any = infer_provider_class(slug)
        service = service_class(openai_client=sdk)
    else:
        # pydantic-ai's own classes for xAI, Groq and Mistral would each need another SDK.
        service = OpenAICompatibleProvider(slug, openai_client=sdk)
        profile["openai_chat_supports_max_completion_tokens"] = False
        profile["openai_supports_strict_tool_definition"] = False
    if slug == "openai" and (service.model_profile(name) or {}).get("supports_thinking"):
        # OpenAI's reasoning models take tools only through this API, which stores replies unless told not to.
        unstored: Any = {**settings, "openai_store": False}
        return OpenAIResponsesModel(name, provider=service, settings=unstored)
    if slug == "mistral":
        # It refuses the field, and reports usage unasked.
        settings["extra_body"] = {"stream_options": omit}
    return OpenAIChatModel(name, provider=service, profile=profile, settings=settings)
