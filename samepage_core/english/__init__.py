"""Reading English: words and their stems, typos, words for failure, and amounts of money."""
