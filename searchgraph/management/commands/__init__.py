"""Commands for importing, searching and re-embedding catalogs."""
