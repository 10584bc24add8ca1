"""What the Navigator finds and opens."""
