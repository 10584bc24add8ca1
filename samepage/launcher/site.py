"""The web and worker processes, and what must be in place before they start."""

import os
import socket
import sys
from contextlib import suppress
from pathlib import Path
from typing import Self
from urllib.parse import urlsplit

from django.apps import apps
from django.conf import settings
from django.core.management import CommandError, call_command
from django.db import OperationalError, ProgrammingError, connection
from django.db.migrations import Migration
from django.db.migrations.exceptions import MigrationSchemaMissing
from django.db.migrations.executor import MigrationExecutor
from psycopg.errors import InsufficientPrivilege
from redis import RedisError

from samepage.postgresql import pgvector
from samepage_core.database import locks
from samepage_core.options import reloading
from samepage_core.redaction import redact_text
from samepage_core.services.caching import cache
from samepage_core.services.outages import WORKER_KEY

from ..home import Home, LaunchError
from ..monitoring import health
from ..options import options
from ..settings import APPS
from .children import Child


def _pending() -> list[Migration]:
    executor = MigrationExecutor(connection)
    return [step for step, _ in executor.migration_plan(executor.loader.graph.leaf_nodes())]


def is_migrated() -> bool:
    """Whether Samepage's own tables are, whatever the host's await."""
    return not any(apps.get_app_config(step.app_label).name in APPS for step in _pending())


def migrate() -> int:
    """Apply pending migrations, and return how many there were."""
    try:
        connection.ensure_connection()
    except OperationalError:
        raise LaunchError("Cannot reach PostgreSQL: check DATABASE_URL and that the server is up.") from None
    try:
        # Several launchers may share one database, and start together.
        with locks.waited_for("migrate"):
            pgvector.require(connection)
            if plan := _pending():
                call_command("migrate", interactive=False, verbosity=0)
    except CommandError as error:
        raise LaunchError(str(error)) from None
    except (MigrationSchemaMissing, ProgrammingError) as error:
        if not (denial := _denial(error)):
            raise
        raise LaunchError(
            f"Cannot migrate ({denial}): make the user of DATABASE_URL the owner of its database and tables."
        ) from None
    finally:
        connection.close()
    return len(plan)


def _denial(error: BaseException | None) -> str | None:
    if isinstance(error, InsufficientPrivilege):
        return error.diag.message_primary
    return _denial(error.__context__) if error else None


def check_broker() -> None:
    try:
        cache.has_key(WORKER_KEY)
    except RedisError as error:
        cause = redact_text(str(error)).rstrip(".")
        raise LaunchError(
            f"Cannot reach Valkey or Redis ({cause}): check REDIS_URL and that the server is up."
        ) from None


def listen(host: str, port: int) -> socket.socket:
    """Bound by the launcher, so that a busy port is found first and requests queue while daphne restarts."""
    try:
        return socket.create_server((host, port), backlog=1024)
    except (OSError, OverflowError) as error:
        cause = os.strerror(error.errno).lower() if isinstance(error, OSError) and error.errno else error
        raise LaunchError(
            f"Cannot listen on {host} port {port} ({cause}): choose another with --port."
        ) from None


class Python(Child):
    def __init__(self, log: Path | None = None) -> None:
        self.log = log
        self.environment = os.environ | {"PYTHONPATH": os.pathsep.join(sys.path), "PYTHONUNBUFFERED": "1"}
        self.environment["HF_HUB_DISABLE_PROGRESS_BARS"] = "1"
        # Otherwise glibc gives each thread a heap, and each heap stays as large as its largest batch.
        self.environment.setdefault("MALLOC_ARENA_MAX", "2")

    def run(self, *arguments: str, pass_fds: tuple[int, ...] = ()) -> None:
        self.spawn([sys.executable, "-P", "-m", *arguments], env=self.environment, pass_fds=pass_fds)


class Web(Python):
    name = "The web server"

    def __init__(self, home: Home, listener: socket.socket, log: Path | None = None) -> None:
        super().__init__(log)
        self.home = home
        self.listener = listener
        host, port = listener.getsockname()
        self.address = ("127.0.0.1" if host == "0.0.0.0" else host, port)
        self.url = "http://{}:{}".format(*self.address)

    def __enter__(self) -> Self:
        """A restart does not repeat this, so that it is quick."""
        self.home.site_url.write_text(self.url)
        if not (settings.DEBUG or reloading()) and str(settings.STATIC_ROOT) == str(self.home.static):
            call_command("collectstatic", interactive=False, clear=True, verbosity=0)
        return super().__enter__()

    def start(self) -> None:
        limit = options().MAX_MESSAGE_BYTES
        self.run(
            *("daphne", "--verbosity=0", f"--fd={self.listener.fileno()}"),
            *(f"--websocket-max-message-size={limit}", f"--websocket-max-frame-size={limit}"),
            "samepage.launcher.served:application",
            pass_fds=(self.listener.fileno(),),
        )

    def ready(self) -> bool:
        with suppress(OSError), socket.create_connection(self.address, timeout=2) as probe:
            static = urlsplit(str(settings.STATIC_URL)).path
            probe.sendall(f"HEAD {static}admin/css/base.css HTTP/1.0\r\n\r\n".encode())
            return bool(probe.recv(1))
        return False


class Worker(Python):
    name = "The worker"

    def start(self) -> None:
        self.run("django", "worker", "--skip-checks")
        # Clicks come first when cores are few.
        os.setpriority(os.PRIO_PROCESS, self.process.pid, os.getpriority(os.PRIO_PROCESS, 0) + 5)

    def ready(self) -> bool:
        return health.has_reported(self.process.pid)

    def stop(self) -> None:
        super().stop()
        health.forget_worker(self.process.pid)
