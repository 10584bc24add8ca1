from functools import cache

from celery import Celery, current_app
from celery.app import app_or_default
from django.utils.module_loading import import_string

from ..options import options


@cache
def celery_app() -> Celery:
    """The app named in the settings, or the one that the host made at import, or else one of our own."""
    if path := options().CELERY_APP:
        app = import_string(path)
    elif current_app.main != "default":
        app = app_or_default()
    else:
        app = Celery("samepage")
        app.config_from_object("django.conf:settings", namespace="CELERY")
    app.autodiscover_tasks()
    # The current app is per thread, and views and actions send tasks from many.
    app.set_default()
    return app
