"""The site under its real launcher: one with embedded services, or several that share outside ones."""

import json
import os
import shutil
import subprocess
import sys
import threading
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from urllib.parse import quote

import psutil
from django.conf import settings

from samepage.home import Home
from samepage.launcher import services
from samepage.launcher.children import Child

MANAGE = Path(__file__).parents[3] / "manage.py"
MARKS = {"web": " daphne ", "worker": " django worker ", "valkey": "valkey-server", "postgres": "postgres -D"}
PGBOUNCER = shutil.which("pgbouncer") or shutil.which("pgbouncer", path="/usr/sbin")
# Taking turns shows up any state that a client leaves in a session.
POOLING = """
[databases]
postgres = host={sockets} port=5432 user=samepage
[pgbouncer]
unix_socket_dir = {sockets}
listen_port = {port}
auth_type = any
pool_mode = transaction
server_round_robin = 1
server_login_retry = 1
max_client_conn = 500
"""


class Launcher:
    def __init__(self, name, environment):
        self.log = Home.current().path / f"{name}.log"
        with self.log.open("w") as log:
            command = [sys.executable, MANAGE, "up", "--port", "0"]
            self.process = subprocess.Popen(command, env=os.environ | environment, stdout=log, stderr=log)

    def wait_until_ready(self):
        while "/accounts/link/" not in (said := self.log.read_text()):
            with suppress(subprocess.TimeoutExpired):
                self.process.wait(0.2)
                raise RuntimeError(f"The launcher ended:\n{self.log.read_text()}")
        self.url = said.split("/accounts/link/")[0].split()[-1]

    def stop(self):
        self.process.terminate()
        self.process.wait()


class PgBouncer(Child):
    """In transaction mode, in front of the home's PostgreSQL, and on a socket beside its own."""

    name = "PgBouncer"
    port = 6432

    def __init__(self, home):
        self.home = home
        self.log = home.path / "logs" / "pgbouncer.log"

    def start(self):
        if not PGBOUNCER:
            sys.exit("PgBouncer is not installed: on Debian and Ubuntu, install pgbouncer.")
        config = self.home.path / "pgbouncer.ini"
        config.write_text(POOLING.format(sockets=self.home.sockets, port=self.port))
        self.spawn([*services.unprivileged(), PGBOUNCER, config])

    def ready(self):
        return (self.home.sockets / f".s.PGSQL.{self.port}").exists()


class Site:
    def __init__(self, launchers):
        self.launchers = launchers
        self.urls = [launcher.url for launcher in launchers]

    def processes(self, part):
        found = []
        for parent in [os.getpid(), *(launcher.process.pid for launcher in self.launchers)]:
            for child in psutil.Process(parent).children():
                with suppress(psutil.Error):
                    found += [child] if MARKS[part] in " ".join(child.cmdline()) else []
        return found

    def log(self):
        return "".join(launcher.log.read_text() for launcher in self.launchers)


@contextmanager
def outside_services(pooled):
    """Stands where a service manager would: it restarts what dies. Yields the variables that name them."""
    home, ending = Home.current(), threading.Event()

    def supervise(children):
        while not ending.wait(0.5):
            for child in children:
                if not child.alive:
                    child.restart()

    with services.running(home) as children, ExitStack() as stack:
        address = quote(str(home.sockets), safe="")
        if pooled:
            stack.enter_context(PgBouncer(home)).wait_until_ready()
            address += f":{PgBouncer.port}"
        (supervisor := threading.Thread(target=supervise, args=[children])).start()
        try:
            yield {
                "DATABASE_URL": f"postgres://samepage@{address}/postgres",
                "REDIS_URL": f"unix://{home.valkey_socket}",
                "SAMEPAGE_SECRET_KEY": settings.SECRET_KEY,
            }
        finally:
            ending.set()
            supervisor.join()


@contextmanager
def site(count, pooled=False):
    with ExitStack() as stack:
        environments = [{}]
        if count > 1 or pooled:
            shared = {"SAMEPAGE_TEST_SERVICES": json.dumps(stack.enter_context(outside_services(pooled)))}
            homes = [Home.current().path / f"home-{number}" for number in range(count)]
            environments = [shared | {"SAMEPAGE_TEST_HOME": str(home)} for home in homes]
        launchers = [Launcher(f"launcher-{n}", environment) for n, environment in enumerate(environments)]
        for launcher in launchers:
            stack.callback(launcher.stop)
        for launcher in launchers:
            launcher.wait_until_ready()
        stack.callback(services.disconnect)
        yield Site(launchers)
