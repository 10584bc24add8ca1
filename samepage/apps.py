import sys

from django.apps import AppConfig


class SamepageConfig(AppConfig):
    name = "samepage"
    verbose_name = "Samepage access"
    default_auto_field = "django.db.models.BigAutoField"

    def ready(self) -> None:
        from . import checks  # noqa: F401
        from .accounts import receivers  # noqa: F401
        from .background import application, clock  # noqa: F401
        from .launcher import cli

        application.celery_app()
        cli.serve_command(sys.argv)
