from django.apps import AppConfig


class CoreConfig(AppConfig):
    name = "samepage_core"
    default_auto_field = "django.db.models.BigAutoField"

    def ready(self) -> None:
        from . import upkeep
        from .messaging import notices

        upkeep.sweep.connect(notices.prune)
