"""What a proposed action acts on: found in a widget's shared state, named in words, and never guessed."""
