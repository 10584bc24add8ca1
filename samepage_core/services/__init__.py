"""Caches, and telling when a service is down or hangs."""

from django.dispatch import Signal

# Sent before each use of the database or the broker, for whoever starts them on demand.
wanted = Signal()
