from django.apps import AppConfig


class ProvidersConfig(AppConfig):
    name = "personas.providers"
    label = "samepage_providers"
    verbose_name = "Model providers"
    default_auto_field = "django.db.models.BigAutoField"

    def ready(self) -> None:
        from . import checks, receivers  # noqa: F401
