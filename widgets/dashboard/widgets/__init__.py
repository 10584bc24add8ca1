"""The dashboard, its dock and navigation, and its own cards."""

from . import dashboard, dock, navigation, quick_links, recent

__all__ = ["dashboard", "dock", "navigation", "quick_links", "recent"]
