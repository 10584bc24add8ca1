from django.apps import AppConfig


class ChessConfig(AppConfig):
    name = "widgets.chess"
    label = "samepage_chess"
    verbose_name = "Chess"
    default_auto_field = "django.db.models.BigAutoField"

    def ready(self) -> None:
        from widgets.toolkit import upkeep

        from . import library, receivers
        from .library import trash

        upkeep.sweep.connect(receivers.sweep)
        upkeep.prune.connect(trash.prune)
        upkeep.exporting.connect(library.export_account)
