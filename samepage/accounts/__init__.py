"""Signing in, tokens, who is on a socket, and exporting or erasing an account."""
