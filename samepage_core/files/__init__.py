"""Reading uploads and sending downloads."""
