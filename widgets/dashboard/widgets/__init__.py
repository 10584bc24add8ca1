from . import dashboard, dock, navigation, quick_links, recent

__all__ = ["dashboard", "dock", "navigation", "quick_links", "recent"]
