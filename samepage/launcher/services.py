"""Embedded PostgreSQL and Valkey, on unix sockets in a private folder."""

import atexit
import os
import shutil
import signal
import subprocess
import sys
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from functools import cache
from pathlib import Path

import psycopg
import redis
from django.conf import settings
from django.db import connection

from samepage_core.services.polling import attempts

from ..home import Home, LaunchError
from .children import Child
from .downloads import programs

QUIET_SECONDS = 2
NOBODY = 65534
IN_NAMESPACE = ("unshare", "--user", f"--map-user={NOBODY}", f"--map-group={NOBODY}")
# For containers that forbid user namespaces. Root's right to enter folders is kept, so none is loosened.
AS_NOBODY = (
    *("setpriv", f"--reuid={NOBODY}", f"--regid={NOBODY}", "--clear-groups"),
    *("--securebits=+no_setuid_fixup", "--inh-caps=+dac_override", "--ambient-caps=+dac_override"),
)


@cache
def unprivileged() -> tuple[str, ...]:
    """What to put before a PostgreSQL command, since it refuses to run as root."""
    if os.geteuid() != 0:
        return ()
    for prefix in (IN_NAMESPACE, AS_NOBODY):
        if shutil.which(prefix[0]) and not subprocess.run([*prefix, "true"], capture_output=True).returncode:
            return prefix
    raise LaunchError("PostgreSQL cannot run as root here: start as an ordinary user, or set DATABASE_URL.")


class Postgres(Child):
    name = "PostgreSQL"
    stop_signal = signal.SIGINT
    orphan_signal = signal.SIGQUIT

    def __init__(self, home: Home) -> None:
        self.home = home
        self.data = home.path / "postgres"
        self.log = home.path / "logs" / "postgres.log"

    def start(self) -> None:
        if not self.data.exists():
            self.create()
        self.hand_over(self.data)
        # Every server process inherits this lock. Holding it proves that the last server is gone,
        # which its process id cannot: that may be a zombie's, or be in use again after a reboot.
        if not (lock := self.home.lock("postgres", seconds=30)):
            raise LaunchError(f"An earlier PostgreSQL is still using {self.data}: stop it and start again.")
        with lock:
            (self.data / "postmaster.pid").unlink(missing_ok=True)
            (self.home.sockets / ".s.PGSQL.5432.lock").unlink(missing_ok=True)
            parameters = {
                "listen_addresses": "",
                "port": 5432,
                "unix_socket_directories": f'"{self.home.sockets}"',
                "max_connections": 200,
                "jit": "off",
                # The default suits spinning disks, and prefers reading everyone's rows to using an index.
                "random_page_cost": 1.1,
                # Failed statements and their details quote users' data.
                "log_min_error_statement": "panic",
                "log_error_verbosity": "terse",
            }
            flags = [f"--{name}={value}" for name, value in parameters.items()]
            command = [*unprivileged(), str(programs() / "postgres"), "-D", str(self.data), *flags]
            self.spawn(command, pass_fds=[lock.fileno()], cwd="/")

    def create(self) -> None:
        draft = self.data.with_suffix(".new")
        shutil.rmtree(draft, ignore_errors=True)
        draft.mkdir(mode=0o700)
        self.hand_over(draft)
        flags = ["-U", "samepage", "--auth=trust", "-E", "UTF8", "--locale=C"]
        flags += ["--locale-provider=builtin", "--builtin-locale=C.UTF-8"]
        command = [*unprivileged(), str(programs() / "initdb"), "-D", str(draft), *flags]
        if (done := subprocess.run(command, capture_output=True, text=True, cwd="/")).returncode:
            raise LaunchError(f"Could not create the database: {' '.join(done.stderr.split())}")
        draft.rename(self.data)

    @staticmethod
    def hand_over(folder: Path) -> None:
        if unprivileged() == AS_NOBODY:
            os.chown(folder, NOBODY, NOBODY)

    def ready(self) -> bool:
        with suppress(psycopg.OperationalError):
            host = str(self.home.sockets)
            psycopg.connect(
                host=host, port=5432, user="samepage", dbname="postgres", connect_timeout=5
            ).close()
            return True
        return False


class Valkey(Child):
    name = "Valkey"

    def __init__(self, home: Home) -> None:
        self.home = home
        self.log = home.path / "logs" / "valkey.log"

    def start(self) -> None:
        # Nothing is saved: PostgreSQL has a row for all pending work, and the sweep sends it again.
        flags = ["--port", "0", "--unixsocket", str(self.home.valkey_socket), "--save", ""]
        self.spawn([programs() / "valkey-server", *flags], cwd=self.home.path)

    def ready(self) -> bool:
        client = redis.Redis.from_url(f"unix://{self.home.valkey_socket}")
        with suppress(redis.RedisError), client:
            return bool(client.ping())
        return False


def embedded(home: Home) -> list[Child]:
    """The services that the settings expect in this home."""
    folder = str(home.socket_folder)
    wanted: dict[Child, bool] = {
        Postgres(home): connection.settings_dict["HOST"] == folder,
        Valkey(home): folder in str(settings.CACHES),
    }
    return [service for service, used in wanted.items() if used]


def site_is_up(home: Home) -> bool:
    if lock := home.lock("site"):
        lock.close()
    return lock is None


@contextmanager
def running(home: Home, *, share: bool = False) -> Iterator[list[Child]]:
    """Start the embedded services, and yield them. With `share`, those of a running site will do."""
    services = embedded(home)
    told = False
    for waited in attempts():
        if lock := home.lock("services"):
            break
        if share and site_is_up(home) and all(service.ready() for service in services):
            yield []
            return
        if waited > QUIET_SECONDS and not told:
            print(f"Waiting for another command that is using {home.path}", file=sys.stderr)
            told = True
    assert lock
    with lock, ExitStack() as stack:
        for service in services:
            stack.enter_context(service)
        for service in services:
            service.wait_until_ready()
        stack.callback(disconnect)
        yield services


@cache
def until_exit(home: Home) -> list[Child]:
    """Have the embedded services up for as long as this process lives. Returns those that it started."""
    if not embedded(home):
        return []
    stack = ExitStack()
    atexit.register(stack.close)
    return stack.enter_context(running(home, share=True))


def disconnect() -> None:
    connection.close()
    if hasattr(connection, "close_pool"):
        connection.close_pool()
