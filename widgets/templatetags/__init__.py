"""The tags by which a page asks for widgets, their assets and the chat."""
