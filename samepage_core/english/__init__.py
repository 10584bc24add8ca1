"""Reading English words and amounts."""
