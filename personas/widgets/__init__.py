"""The chat and the inspector."""

from .chat import Chat
from .inspector import Inspector

__all__ = ["Chat", "Inspector"]
