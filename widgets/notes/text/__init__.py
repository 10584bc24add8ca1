"""A note's text and title: parsing, naming, merging and sending them."""
