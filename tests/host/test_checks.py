import sys
from dataclasses import fields
from types import ModuleType

import pytest
from channels.auth import AuthMiddlewareStack
from channels.routing import ProtocolTypeRouter, URLRouter
from django.core import checks
from django.core.asgi import get_asgi_application
from django.urls import include, path, re_path

from samepage import routing
from samepage.options import SiteOptions as Options
from samepage.settings import configure

from .conftest import CHECKOUT


def complaints():
    return " ".join(f"{error.msg} {error.hint}" for error in checks.run_checks(tags=["samepage"]))


@pytest.fixture
def module(monkeypatch, request):
    monkeypatch.setitem(sys.modules, request.node.originalname, ModuleType(request.node.originalname))
    return sys.modules[request.node.originalname]


@pytest.mark.parametrize(
    ("name", "value", "said"),
    [
        ("SAMEPAGE", {"HISTORY_DAY": 3}, "Did you mean 'HISTORY_DAYS'?"),
        ("SAMEPAGE", {"sample_content": True}, "Did you mean 'SAMPLE_CONTENT'?"),
        ("SAMEPAGE", {"HISTORY_DAYS": "3"}, "valid integer. Its default is 7."),
        ("SAMEPAGE", {"HISTORY_DAYS": -1}, "is negative"),
        ("CHANNEL_LAYERS", {}, "CHANNEL_LAYERS has no entry 'samepage'"),
        ("CHANNEL_LAYERS", {"samepage": {"BACKEND": "channels.layers.InMemoryChannelLayer"}}, "not shared"),
        ("MIDDLEWARE", [], "AuthenticationMiddleware"),
        ("TEMPLATES", [], "APP_DIRS"),
        ("ASGI_APPLICATION", "nowhere.application", "Correct ASGI_APPLICATION"),
    ],
)
def test_a_wrong_setting_is_named_with_its_fix(settings, name, value, said):
    assert not complaints()
    setattr(settings, name, value)
    assert said in complaints()


def test_a_missing_context_processor_is_named(settings):
    settings.TEMPLATES = [settings.TEMPLATES[0] | {"OPTIONS": {}}]
    assert "django.template.context_processors.request" in complaints()


def test_a_missing_include_is_named(settings, module):
    module.urlpatterns, settings.ROOT_URLCONF = [], module.__name__
    assert 'include("samepage.urls")' in complaints()


def test_a_pattern_that_hides_the_api_is_named(settings, module):
    module.urlpatterns = [re_path("^api/", print), path("", include("samepage.urls"))]
    settings.ROOT_URLCONF = module.__name__
    assert "'^api/' takes Samepage's address /api/ask" in complaints()


def test_a_missing_socket_route_is_named(settings, module):
    def routed(routes):
        return ProtocolTypeRouter({"websocket": AuthMiddlewareStack(URLRouter(routes))})

    settings.ASGI_APPLICATION = f"{module.__name__}.application"
    for module.application in (get_asgi_application(), ProtocolTypeRouter({}), routed([])):
        assert "websocket_urlpatterns" in complaints()
    module.application = routed(routing.websocket_urlpatterns)
    assert not complaints()


def test_a_fresh_project_keeps_sqlite_and_is_told_what_to_do(terminal):
    terminal.run("django-admin startproject store .")
    with (terminal.folder / "store" / "settings.py").open("a") as file:
        file.write("from samepage.settings import configure\nconfigure(globals())\n")
    said = terminal.run("python manage.py up", status=1)
    assert "not SQLite" in said
    assert "del DATABASES" in said
    assert "Traceback" not in said


def test_a_host_with_its_own_services_keeps_them_and_gets_no_home(tmp_path, monkeypatch):
    monkeypatch.setenv("SAMEPAGE_HOME", "")
    own = {"DATABASES": {"default": {"NAME": "shop"}}, "CELERY_BROKER_URL": "redis://127.0.0.1:1/3"}
    host = {"BASE_DIR": tmp_path, "INSTALLED_APPS": [], "TEMPLATES": [{}], **own}
    configure(host)
    assert host.items() >= own.items()
    assert host["CACHES"]["samepage"]["LOCATION"] == own["CELERY_BROKER_URL"]
    assert "widgets.notes" not in host["INSTALLED_APPS"]
    assert not list(tmp_path.iterdir())


def test_the_settings_page_lists_every_key_and_no_other():
    rows = (CHECKOUT / "docs" / "settings.md").read_text(encoding="utf-8").splitlines()
    listed = {row.split("`")[1] for row in rows if row.startswith("| `")}
    assert listed == {option.name for option in fields(Options)}
