"""The Model Context Protocol: read-only tools for an outside agent that holds a user's token."""
