"""The widget API: what a widget class needs. `widgets.toolkit` has what the app around it needs."""

from samepage_core.errors import Conflict, NotFound, Refused, TooLarge
from samepage_core.options import Options
from uistate.problems import Problem

from .actions import Secret, action
from .base import Loaded, Shared, Widget, registry
from .context import Context, notify

__all__ = [
    "Conflict",
    "Context",
    "Loaded",
    "NotFound",
    "Options",
    "Problem",
    "Refused",
    "Secret",
    "Shared",
    "TooLarge",
    "Widget",
    "action",
    "notify",
    "registry",
]
