import os

from django.utils.module_loading import import_string

os.environ.setdefault("DJANGO_SETTINGS_MODULE", f"{__package__}.settings")
application = import_string("samepage.asgi.application")
