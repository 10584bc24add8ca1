"""An optional app: workspaces of linked Markdown notes."""
