"""The Celery app, its pool and its periodic work."""
