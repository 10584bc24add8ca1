from django.apps import AppConfig


class NotesConfig(AppConfig):
    name = "widgets.notes"
    label = "samepage_notes"
    verbose_name = "Notes"
    default_auto_field = "django.db.models.BigAutoField"

    def ready(self) -> None:
        from . import receivers  # noqa: F401
