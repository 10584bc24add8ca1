"""The chat, and the inspector that shows what personas are told."""

from .chat import Chat
from .inspector import Inspector

__all__ = ["Chat", "Inspector"]
