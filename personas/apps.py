from django.apps import AppConfig
from django.db.models.signals import post_migrate


class PersonasConfig(AppConfig):
    name = "personas"
    default_auto_field = "django.db.models.BigAutoField"

    def ready(self) -> None:
        from . import asking, noticing, receivers, rooms  # noqa: F401
        from .roster import shipped

        post_migrate.connect(shipped.install, sender=self)
