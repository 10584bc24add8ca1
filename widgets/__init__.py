"""The widget API. Everything that a widget's author needs is imported from here."""

from uistate.errors import Refused
from uistate.problems import Problem

from .actions import Secret, action
from .base import Loaded, Shared, Widget, registry
from .context import Context, notify

__all__ = [
    "Context",
    "Loaded",
    "Problem",
    "Refused",
    "Secret",
    "Shared",
    "Widget",
    "action",
    "notify",
    "registry",
]
