"""The shared cache, and telling when a service is down or hangs."""
