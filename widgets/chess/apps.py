from django.apps import AppConfig


class ChessConfig(AppConfig):
    name = "widgets.chess"
    label = "samepage_chess"
    verbose_name = "Chess"
    default_auto_field = "django.db.models.BigAutoField"

    def ready(self) -> None:
        from uistate import signals

        from . import library, tasks, trash

        signals.sweep.connect(tasks.sweep)
        signals.prune.connect(trash.prune)
        signals.exporting.connect(library.export_account)
