"""Importing catalogs from files, and embedding their records."""
