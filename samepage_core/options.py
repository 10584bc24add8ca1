"""The `SAMEPAGE` settings dictionary. Each app declares its own keys and defaults, in its `options.py`."""

import os
from dataclasses import dataclass, fields
from typing import ClassVar, Self, cast

from django.conf import settings
from django.core.signals import setting_changed
from django.dispatch import receiver

# Samepage's entry in CACHES and CHANNEL_LAYERS. A host's own entries are left alone.
ALIAS = "samepage"
# The environment variable by which `up --reload` tells its processes.
RELOADING = "SAMEPAGE_RELOADING"

_current: dict[type, "Options"] = {}


@dataclass(frozen=True)
class Options:
    """The keys that no one app owns. A subclass adds an app's own."""

    subclasses: ClassVar[list[type["Options"]]] = []

    SAMPLE_CONTENT: bool = False
    WORKER_TIMEOUT_SECONDS: float = 20
    MAX_MESSAGE_BYTES: int = 2 * 1024 * 1024
    MAX_COMMANDS_PER_SECOND: int = 200
    MAX_SOCKETS_PER_USER: int = 100

    def __init_subclass__(cls) -> None:
        cls.subclasses.append(cls)

    @classmethod
    def current(cls) -> Self:
        """Unknown keys are left for the system check, which suggests the right one."""
        if cls not in _current:
            given = getattr(settings, "SAMEPAGE", {})
            _current[cls] = cls(**{key.name: given[key.name] for key in fields(cls) if key.name in given})
        return cast(Self, _current[cls])


options = Options.current


def reloading() -> bool:
    return RELOADING in os.environ


@receiver(setting_changed)
def forget_options(setting: str, **kwargs: object) -> None:
    if setting == "SAMEPAGE":
        _current.clear()
