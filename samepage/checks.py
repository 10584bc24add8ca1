"""Settings that a host project made itself, and that Samepage cannot work with."""

from collections.abc import Iterator
from typing import Any

from django.conf import settings
from django.core.checks import Error, register
from django.db import connection

PER_PROCESS = ("LocMemCache", "DummyCache", "InMemoryChannelLayer")


@register()
def services(**kwargs: Any) -> list[Error]:
    return [
        Error(
            f"Samepage needs {need}.",
            hint=f"Change {setting}, or delete it so that configure() supplies the embedded service.",
            id=f"samepage.{setting.lower()}",
        )
        for setting, need in unmet()
    ]


def unmet() -> Iterator[tuple[str, str]]:
    if connection.vendor != "postgresql":
        yield "DATABASES", "PostgreSQL with pgvector as the default database"
    for setting, name in {"CACHES": "cache", "CHANNEL_LAYERS": "channel layer"}.items():
        backend = getattr(settings, setting, {}).get("default", {}).get("BACKEND")
        if not backend or backend.endswith(PER_PROCESS):
            yield setting, f"a default {name} that the web and worker processes share"
