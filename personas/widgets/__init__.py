from .chat import Chat
from .inspector import Inspector

__all__ = ["Chat", "Inspector"]
