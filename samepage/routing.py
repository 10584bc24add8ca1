"""Socket routes. Each checks origin and credentials itself, so a host needs no middleware around them."""

from typing import Any

from django.urls import path

from personas.outside import PersonaConsumer
from widgets.consumer import TabConsumer

from .accounts.sockets import guarded

CONSUMERS: dict[str, Any] = {
    "ws/samepage/tab/": TabConsumer,
    "ws/samepage/persona/": PersonaConsumer,
}

websocket_urlpatterns = [path(route, guarded(consumer.as_asgi())) for route, consumer in CONSUMERS.items()]
