import logging

from django.apps import AppConfig


class SamepageConfig(AppConfig):
    name = "samepage"
    verbose_name = "Samepage access"
    default_auto_field = "django.db.models.BigAutoField"

    def ready(self) -> None:
        from . import checks  # noqa: F401
        from .accounts import erasing, receivers  # noqa: F401
        from .launcher import cli  # noqa: F401
        from .monitoring import logs
        from .postgresql import deadline, pgvector  # noqa: F401
        from .worker import application, clock  # noqa: F401

        logging.getLogger("channels_redis.pubsub").addFilter(logs.unless_outage)
        application.celery_app()
