"""Personas and rooms. A question comes in by `asking`, waits in `inbox` and is answered in `replies`."""
