"""pydantic-ai's model for each provider. An SDK takes seconds to import, so each waits until it is needed."""

from typing import Any

from pydantic_ai.models import Model
from pydantic_ai.providers import infer_provider_class
from pydantic_ai.settings import ModelSettings

from uistate.conf import options

from .table import Provider


def connect(provider: Provider, key: str, name: str) -> Model:
    """The HTTP clients that pydantic-ai makes follow no redirects, unlike the SDKs' own."""
    # Given no key, an SDK would send the operator's, from the environment.
    access: dict[str, Any] = {"api_key": key or "none", "base_url": provider.url + provider.chat_path}
    settings = ModelSettings(timeout=options().MODEL_SILENCE_SECONDS, max_retries=0)
    if provider.protocol == "anthropic":
        from pydantic_ai.models.anthropic import AnthropicModel
        from pydantic_ai.providers.anthropic import AnthropicProvider

        return AnthropicModel(name, provider=AnthropicProvider(**access), settings=settings)
    if provider.protocol == "google":
        from pydantic_ai.models.google import GoogleModel
        from pydantic_ai.providers.google import GoogleProvider

        return GoogleModel(name, provider=GoogleProvider(**access), settings=settings)
    return _openai_like(provider.slug, name, access, settings)


def _openai_like(slug: str, name: str, access: dict[str, Any], settings: ModelSettings) -> Model:
    from openai import omit
    from pydantic_ai.models.openai import OpenAIChatModel, OpenAIResponsesModel
    from pydantic_ai.profiles.openai import OpenAIModelProfile
    from pydantic_ai.providers.openai_compatible import OpenAICompatibleProvider

    # Without a finish reason, a stream that was cut would pass for a whole answer.
    profile = OpenAIModelProfile(openai_chat_streaming_requires_finish_reason=slug != "compatible")
    if slug in ("openai", "together", "deepseek", "openrouter", "ollama"):
        service = infer_provider_class(slug)(**access)
    else:
        # pydantic-ai's own classes for xAI, Groq and Mistral would each need another SDK.
        service = OpenAICompatibleProvider(slug, **access)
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
