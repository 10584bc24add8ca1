"""The pytest plugin. pytest loads it before Django is set up, so fixtures import what they need."""

import atexit
import logging
import os
import re
import shutil
import tempfile
import uuid
from collections.abc import Callable, Iterator
from contextlib import ExitStack
from typing import TYPE_CHECKING

import pytest

if TYPE_CHECKING:
    from pytest_django import DjangoDbBlocker

    from personas.models import Message
    from samepage_core.users import User
    from widgets.testing import Tab

SETTINGS = "DJANGO_SETTINGS_MODULE"


@pytest.hookimpl(tryfirst=True)
def pytest_load_initial_conftests(early_config: pytest.Config) -> None:
    """Give the run a throwaway home, and the settings that manage.py names if nothing else names any."""
    home = os.environ["SAMEPAGE_HOME"] = tempfile.mkdtemp(prefix="samepage-test-")
    atexit.register(shutil.rmtree, home, ignore_errors=True)
    manage = early_config.rootpath / "manage.py"
    if not early_config.pluginmanager.has_plugin("django") or early_config.getini(SETTINGS):
        return
    if manage.exists() and (named := re.search(rf"""{SETTINGS}['"], *['"]([\w.]+)""", manage.read_text())):
        os.environ.setdefault(SETTINGS, named[1])


@pytest.hookimpl(tryfirst=True)
def pytest_fixture_setup(fixturedef: pytest.FixtureDef[object]) -> None:
    """Start the embedded services, if the settings use any, for the first test that needs a database."""
    if fixturedef.argname == "django_db_setup":
        from django.apps import apps

        from . import home
        from .launcher import services

        if apps.ready and apps.is_installed("samepage"):
            services.until_exit(home.Home.current())
            # Just before Valkey stops, which the channel layer's listener would report at length.
            atexit.register(logging.disable)


@pytest.fixture
def make_user(transactional_db: None, django_user_model: "type[User]") -> Callable[..., "User"]:
    """`make_user("ada", is_staff=True)`: a new user of the project's model, with a unique name."""

    def make(name: str = "user", password: str | None = None, **fields: object) -> "User":
        unique = f"{name}-{uuid.uuid4().hex[:10]}"
        user = django_user_model(**{django_user_model.USERNAME_FIELD: unique})
        email = django_user_model.get_email_field_name()
        if any(field.name == email and field.unique for field in user._meta.fields):
            setattr(user, email, f"{unique}@example.org")
        for field, value in fields.items():
            setattr(user, field, value)
        user.set_password(password)
        user.save()
        return user

    return make


@pytest.fixture
def owner(make_user: Callable[..., "User"]) -> "User":
    return make_user("owner")


@pytest.fixture
def stranger(make_user: Callable[..., "User"]) -> "User":
    return make_user("stranger")


@pytest.fixture(scope="session")
def _samepage_connections(django_db_setup: None, django_db_blocker: "DjangoDbBlocker") -> Iterator[None]:
    """Sockets keep connections to the test database on other threads, which would stop it being dropped."""
    from django.db import connection

    yield
    with django_db_blocker.unblock(), connection.cursor() as cursor:
        cursor.execute(
            "SELECT pg_terminate_backend(pid) FROM pg_stat_activity "
            "WHERE datname = current_database() AND pid <> pg_backend_pid()"
        )


@pytest.fixture
def open_tab(transactional_db: None, _samepage_connections: None) -> Iterator[Callable[..., "Tab"]]:
    """`open_tab(user, path or tags)`. Commits are real, because widgets write from other threads."""
    from widgets.testing import Tab

    with ExitStack() as tabs:
        yield lambda user, page, **options: tabs.enter_context(Tab(user, page, **options))


@pytest.fixture
def ask_persona(transactional_db: None) -> Callable[["Tab", str], "Message"]:
    """`ask_persona(tab, question)`: the answer, worked out in this process so that no worker is needed."""
    from personas import asking, inbox
    from personas.models import DEFAULT_ROOM, Message
    from personas.replies import serving

    def ask(tab: "Tab", question: str) -> "Message":
        given = asking.Given(tab=tab.key)
        posed = asking.pose(tab.user.pk, tab.user.get_username(), question, given, DEFAULT_ROOM, "")
        if item := inbox.claim(inbox.due().filter(pk=posed.pk)):
            serving.serve(item)
        answer = Message.objects.filter(pk=posed.answer_id or 0)
        tab.wait_for(lambda: not answer.get().pending)
        return answer.get()

    return ask
