from django.apps import AppConfig


class NotesConfig(AppConfig):
    name = "widgets.notes"
    label = "samepage_notes"
    verbose_name = "Notes"
    default_auto_field = "django.db.models.BigAutoField"
