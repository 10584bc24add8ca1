import httpx2
from google.genai.client import Client, DebugConfig
from google.genai.types import HttpOptions
from pydantic_ai.models import Model
from pydantic_ai.models.google import GoogleModel
from pydantic_ai.providers.google import GoogleProvider
from pydantic_ai.settings import ModelSettings

from ..table import Provider


def model(
    provider: Provider, key: str, name: str, http: httpx2.AsyncClient, settings: ModelSettings
) -> Model:
    route = HttpOptions(
        base_url=provider.chat_url,
        api_version="v1beta",
        httpx_async_client=http,
        # For a blocking client that it builds and we never use.
        client_args={"trust_env": False},
    )
    sdk = Client(vertexai=False, api_key=key, http_options=route, debug_config=DebugConfig(client_mode=None))
    return GoogleModel(name, provider=GoogleProvider(client=sdk), settings=settings)
