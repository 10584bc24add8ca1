from django.apps import AppConfig


class DevelopmentConfig(AppConfig):
    name = "samepage.development"
    label = "samepage_development"
