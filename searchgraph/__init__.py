"""Staged search over catalogs, notes and history. `runs` is the way in, and `graph` orders the stages."""
