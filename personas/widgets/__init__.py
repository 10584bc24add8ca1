from .chat import Chat

__all__ = ["Chat"]
