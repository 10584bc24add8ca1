SECRET_KEY = "bootstrap"
INSTALLED_APPS = ["django.contrib.auth", "django.contrib.contenttypes", "uistate", "rag"]
DATABASES = {"default": {"ENGINE": "django.db.backends.postgresql", "NAME": "x"}}
