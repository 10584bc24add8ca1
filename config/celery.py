import os

from celery import Celery

os.environ.setdefault("DJANGO_SETTINGS_MODULE", f"{__package__}.settings")
app = Celery("samepage")
app.config_from_object("django.conf:settings", namespace="CELERY")
app.autodiscover_tasks()
