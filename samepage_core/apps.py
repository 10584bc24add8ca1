from django.apps import AppConfig


class CoreConfig(AppConfig):
    name = "samepage_core"
    default_auto_field = "django.db.models.BigAutoField"
