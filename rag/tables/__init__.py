"""All that a persona can see, as typed tables, with one query language and the words for its results."""
