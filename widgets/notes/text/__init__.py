"""A note's text and title: parsing, naming and merging them."""
