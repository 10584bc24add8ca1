from samepage import checks
from samepage.launcher.home import Home
from samepage.settings import database


def test_a_per_process_cache_and_a_missing_channel_layer_are_named(settings):
    assert not checks.services()
    settings.CACHES = {"default": {"BACKEND": "django.core.cache.backends.locmem.LocMemCache"}}
    settings.CHANNEL_LAYERS = {}
    assert [error.id for error in checks.services()] == ["samepage.caches", "samepage.channel_layers"]


def test_a_database_url_may_name_a_socket_folder_as_libpq_does():
    config = database(Home.current(), "postgres://ada@%2Frun%2Fpostgresql/site?sslmode=disable")
    assert (config["HOST"], config["OPTIONS"]["sslmode"]) == ("/run/postgresql", "disable")
