from django.apps import AppConfig


class RagConfig(AppConfig):
    name = "rag"
    verbose_name = "Retrieval"
    default_auto_field = "django.db.models.BigAutoField"

    def ready(self) -> None:
        from samepage_core.upkeep import warming

        from . import answers, state_search  # noqa: F401

        warming.connect(answers.warm)
