from importlib.util import find_spec

from django.apps import AppConfig
from django.core.exceptions import ImproperlyConfigured

if not find_spec("chess"):
    raise ImproperlyConfigured(
        "Chess needs an extra: run `pip install 'django-samepage[chess]'`, "
        "or remove widgets.chess from INSTALLED_APPS."
    )


class ChessConfig(AppConfig):
    name = "widgets.chess"
    label = "samepage_chess"
    verbose_name = "Chess"
    default_auto_field = "django.db.models.BigAutoField"

    def ready(self) -> None:
        from . import receivers  # noqa: F401
