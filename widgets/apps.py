from django.apps import AppConfig
from django.utils.module_loading import autodiscover_modules


class WidgetsConfig(AppConfig):
    name = "widgets"
    default_auto_field = "django.db.models.BigAutoField"

    def ready(self) -> None:
        from . import checks, proposals  # noqa: F401
        from .engine import broken, erased, rights  # noqa: F401
        from .pages import listed, widgets  # noqa: F401

        rights.watch()
        autodiscover_modules("widgets")
