"""What a search reads: a collection's keywords and values in memory, and its vectors."""
