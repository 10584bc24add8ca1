"""What a page is sent besides its widgets: scripts and styles, and words in its language."""
