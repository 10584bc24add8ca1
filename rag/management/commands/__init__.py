"""Commands for training the scorer of built-in answers."""
