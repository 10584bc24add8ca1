"""One real stack per run. Commits are real and nothing is flushed: a test keeps apart by its fresh users."""

import os
import time
from collections import Counter
from contextlib import ExitStack

import httpx
import pytest
from hypothesis import settings as hypothesis_settings

from samepage.home import Home
from samepage.launcher import downloads, services
from samepage.launcher.site import Web, Worker, listen, migrate
from samepage.models import Token
from samepage.options import options
from widgets import registry

pytest_plugins = ["tests.browser", "tests.stand_in.server"]

hypothesis_settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
hypothesis_settings.load_profile("seeded")

LOGS = {name: Home.current().path / "logs" / f"{name}.log" for name in ("web", "worker")}
# Few tests each, and a minute or so, because they start sites of their own.
SLOW_FILES = {
    "test_faults.py",
    "test_guest.py",
    "test_launcher.py",
    "test_releases.py",
    "test_tutorial.py",
    "test_wheel.py",
}


def pytest_configure(config):
    # xdist would hand out files by their number of tests, and end with the slow ones on a single process.
    config.option.loadscopereorder = False


def pytest_collection_modifyitems(config, items):
    """With `-n`, the longest files go first, so that all processes finish together."""
    if hasattr(config, "workerinput"):
        sizes = Counter(item.path for item in items)
        items.sort(key=lambda item: (item.path.name not in SLOW_FILES, -sizes[item.path]))


@pytest.fixture(scope="session", autouse=True)
def django_db_setup(django_test_environment, django_db_blocker):
    home = Home.current()
    with django_db_blocker.unblock(), home.lock("site"):
        started = services.until_exit(home)
        migrate()
        yield started


@pytest.fixture
def _django_db_helper():
    """Replaces pytest-django's transaction, which would hide a test's rows from the site and the worker."""


@pytest.fixture(scope="session")
def worker(django_db_setup):
    downloads.model(options().EMBEDDING_MODEL)
    with Worker(LOGS["worker"]) as process:
        process.wait_until_ready()
        yield process


@pytest.fixture(scope="session")
def web(django_db_setup):
    """daphne alone, for tests that need no worker. Has `url` and `restart()`."""
    with listen("127.0.0.1", 0) as listener, Web(Home.current(), listener, LOGS["web"]) as process:
        process.wait_until_ready()
        yield process


@pytest.fixture(scope="session")
def site(web, worker):
    return web


@pytest.fixture
def api(site):
    with ExitStack() as clients:

        def connect(user):
            headers = {"Authorization": f"Bearer {Token.issue(user, 'Test')}"}
            return clients.enter_context(
                httpx.Client(base_url=site.url, headers=headers, timeout=60, trust_env=False)
            )

        yield connect


@pytest.fixture(scope="session")
def eventually():
    """Poll until `condition` gives something true, and return that."""

    def wait(condition, seconds=30):
        deadline = time.monotonic() + seconds
        while not (result := condition()):
            assert time.monotonic() < deadline, "The condition never held"
            time.sleep(0.05)
        return result

    return wait


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport():
    report = yield
    if report.skipped and os.environ.get("CI") == "true" and not hasattr(report, "wasxfail"):
        report.outcome, report.longrepr = "failed", f"CI skips nothing. {report.longrepr[2]}"
    if report.failed:
        for name, log in LOGS.items():
            if log.exists() and (text := log.read_text(errors="replace")):
                report.sections.append((f"End of the {name} log", text[-4000:]))
    return report


@pytest.fixture
def declare():
    """Widget classes that a test declares leave the registry after it."""
    before = set(registry)
    yield
    for kind in set(registry) - before:
        del registry[kind]
