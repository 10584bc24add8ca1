"""Notes as HTML: the list and the preview."""
