from django.apps import AppConfig


class SearchGraphConfig(AppConfig):
    name = "searchgraph"
    verbose_name = "Search"
    default_auto_field = "django.db.models.BigAutoField"

    def ready(self) -> None:
        from . import receivers  # noqa: F401
