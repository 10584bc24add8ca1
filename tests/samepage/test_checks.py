from samepage import checks


def test_a_per_process_cache_and_a_missing_channel_layer_are_named(settings):
    assert not checks.services()
    settings.CACHES = {"default": {"BACKEND": "django.core.cache.backends.locmem.LocMemCache"}}
    settings.CHANNEL_LAYERS = {}
    assert [error.id for error in checks.services()] == ["samepage.caches", "samepage.channel_layers"]
