"""A game in play: its rules, clocks and the computer's moves."""
