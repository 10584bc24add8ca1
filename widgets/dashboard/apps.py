from django.apps import AppConfig


class DashboardConfig(AppConfig):
    name = "widgets.dashboard"
    label = "samepage_dashboard"
    verbose_name = "Dashboards"
    default_auto_field = "django.db.models.BigAutoField"

    def ready(self) -> None:
        from . import receivers, recent  # noqa: F401
