"""Every provider, as data."""

from dataclasses import dataclass
from ipaddress import ip_address
from typing import Literal
from urllib.parse import urlsplit

from samepage_core.errors import NotFound

from .options import options


@dataclass(frozen=True)
class Provider:
    slug: str
    name: str
    default_url: str
    # A GET that needs a good key and generates nothing.
    probe: str = "/models"
    # Where the models are listed, if the probe does not list them.
    listing: str = ""
    # Where the probe is public: an empty POST here is refused for a bad key before its body is read.
    challenge: str = ""
    # Suggested until the user picks another.
    model: str = ""
    protocol: Literal["openai", "anthropic", "google"] = "openai"
    chat_path: str = ""
    keys_page: str = ""
    self_hosted: bool = False

    @property
    def url(self) -> str:
        """Only the operator sets it: a user who could would aim the server at internal hosts."""
        return options().PROVIDER_URLS.get(self.slug, self.default_url).rstrip("/")

    @property
    def chat_url(self) -> str:
        return self.url + self.chat_path

    @property
    def on_this_machine(self) -> bool:
        host = (urlsplit(self.url).hostname or "").rstrip(".")
        try:
            address = ip_address(host)
        except ValueError:
            return host == "localhost" or host.endswith(".localhost")
        # Servers that listen on 0.0.0.0 print that as their address, and operators copy it.
        return address.is_loopback or address.is_unspecified

    @property
    def variable(self) -> str:
        return f"{self.slug.upper()}_API_KEY"

    def passes_on(self, model: str) -> bool:
        """Whether the server would hand a prompt for this model to Ollama's cloud."""
        return self.self_hosted and model.lower().endswith((":cloud", "-cloud"))

    def headers(self, key: str) -> dict[str, str]:
        if self.protocol == "anthropic":
            return {"x-api-key": key, "anthropic-version": "2023-06-01"}
        if self.protocol == "google":
            return {"x-goog-api-key": key}
        return {"authorization": f"Bearer {key}"} if key else {}


_ROWS = [
    Provider(
        "anthropic",
        "Anthropic",
        "https://api.anthropic.com",
        probe="/v1/models?limit=1000",
        model="claude-haiku-5-5",
        protocol="anthropic",
        keys_page="https://platform.claude.com/settings/keys",
    ),
    Provider(
        "openai",
        "OpenAI",
        "https://api.openai.com/v1",
        model="gpt-5.6-luna",
        keys_page="https://platform.openai.com/api-keys",
    ),
    Provider(
        "xai",
        "xAI",
        "https://api.x.ai/v1",
        probe="/api-key",
        listing="/models",
        model="grok-4.3",
        keys_page="https://console.x.ai",
    ),
    Provider(
        "together",
        "Together",
        "https://api.together.xyz/v1",
        model="openai/gpt-oss-120b",
        keys_page="https://api.together.ai/settings/api-keys",
    ),
    Provider(
        "groq",
        "Groq",
        "https://api.groq.com/openai/v1",
        model="openai/gpt-oss-120b",
        keys_page="https://console.groq.com/keys",
    ),
    Provider(
        "mistral",
        "Mistral",
        "https://api.mistral.ai",
        probe="/v1/models",
        model="mistral-small-latest",
        chat_path="/v1",
        keys_page="https://console.mistral.ai/api-keys",
    ),
    Provider(
        "deepseek",
        "DeepSeek",
        "https://api.deepseek.com",
        probe="/user/balance",
        listing="/models",
        model="deepseek-flash",
        keys_page="https://platform.deepseek.com/api_keys",
    ),
    Provider(
        "gemini",
        "Gemini",
        "https://generativelanguage.googleapis.com",
        probe="/v1beta/models?pageSize=1000",
        model="gemini-3.8-flash",
        protocol="google",
        keys_page="https://aistudio.google.com/apikey",
    ),
    Provider(
        "openrouter",
        "OpenRouter",
        "https://openrouter.ai/api/v1",
        probe="/key",
        listing="/models",
        model="openai/gpt-oss-120b",
        keys_page="https://openrouter.ai/settings/keys",
    ),
    Provider(
        "ollama",
        "Ollama",
        "http://localhost:11434",
        probe="/api/tags",
        challenge="/api/chat",
        chat_path="/v1",
        self_hosted=True,
    ),
    Provider("compatible", "OpenAI-compatible", "", challenge="/chat/completions", self_hosted=True),
]
PROVIDERS = {provider.slug: provider for provider in _ROWS}


def named(name: str) -> Provider:
    """By slug or display name, in any case."""
    for provider in _ROWS:
        if name.strip().lower() in (provider.slug, provider.name.lower()):
            return provider
    raise NotFound(f"There is no such provider. Choose from {', '.join(row.name for row in _ROWS)}.")
