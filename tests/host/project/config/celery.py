from celery import Celery

app = Celery("bookings")
app.config_from_object("django.conf:settings", namespace="CELERY")
