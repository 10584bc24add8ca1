from django.apps import AppConfig


class UIStateConfig(AppConfig):
    name = "uistate"
    verbose_name = "UI state"
    default_auto_field = "django.db.models.BigAutoField"

    def ready(self) -> None:
        from . import receivers  # noqa: F401
