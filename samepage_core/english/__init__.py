"""Reading English: words and stems, typos, requests, words for failure, and amounts of money."""
