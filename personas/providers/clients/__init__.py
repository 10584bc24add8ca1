"""pydantic-ai's model for each provider. An SDK takes seconds to import, so each waits until it is needed.

The SDKs fill in whatever they are not given from the environment, which is the operator's and not the user's.
So each protocol's module builds its SDK's client itself, and leaves nothing to fill in.
"""

from importlib import import_module

import pydantic_ai
from pydantic_ai.models import Model
from pydantic_ai.settings import ModelSettings

from ..calls import network
from ..options import options
from ..table import Provider

# The banner of an agent's first run also asks pydantic's server for new versions.
pydantic_ai.BANNER_ENABLED = False


def connect(provider: Provider, key: str, name: str, before_request: network.Hook) -> Model:
    silence = options().MODEL_SILENCE_SECONDS
    http = network.client(provider, silence, before_request)
    settings = ModelSettings(timeout=silence, max_retries=0)
    protocol = import_module(f"{__name__}.{provider.protocol}")
    return protocol.model(provider, key or "none", name, http, settings)
