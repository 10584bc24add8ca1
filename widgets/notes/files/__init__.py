"""Importing and exporting notes as files and zips."""
