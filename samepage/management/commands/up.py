import os
import signal
import time
from contextlib import ExitStack, suppress

from django.core.management.base import BaseCommand, CommandParser

from personas.providers.models import Credential
from samepage.accounts import links
from samepage.home import Home, LaunchError
from samepage.launcher import downloads, edits, services, site
from samepage.launcher.children import Child
from samepage.launcher.supervision import Supervisor
from samepage_core import sealing
from samepage_core.database.paging import in_batches
from samepage_core.english.text import counted
from samepage_core.options import RELOADING

STOP_SIGNALS = (signal.SIGINT, signal.SIGTERM, signal.SIGHUP)


def interrupt(*arguments: object) -> None:
    for number in STOP_SIGNALS:
        # Stopping takes a few seconds at most, and a second Ctrl-C would only cut it short.
        signal.signal(number, signal.SIG_IGN)
    raise KeyboardInterrupt


def lost_keys() -> str:
    """A sentence if the database was written under another secret key, or else nothing."""
    foreign = Credential.objects.exclude(sealed="").exclude(sealed__startswith=sealing.mark())
    if lost := sum(credential.reveal() is None for credential in in_batches(foreign)):
        return (
            f"The secret key does not open {lost:,} of the stored provider keys: restore the earlier one, "
            "or add it to SAMEPAGE_SECRET_KEY_FALLBACKS, or else their users must enter them again."
        )
    return ""


class Command(BaseCommand):
    help = "Start the services, the web server and a worker, and keep them running until Ctrl-C."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("--port", type=int, default=8000, help="default: 8000; 0 takes any free port")
        parser.add_argument("--host", default="127.0.0.1", help="IPv4 address to listen on")
        parser.add_argument(
            "--reload", action="store_true", help="restart on edits to code, templates and static files"
        )

    def handle(self, host: str, port: int, reload: bool, **kwargs: object) -> None:
        if reload:
            os.environ[RELOADING] = "1"
        for number in STOP_SIGNALS:
            if number != signal.SIGHUP or signal.getsignal(number) != signal.SIG_IGN:  # nohup
                signal.signal(number, interrupt)
        try:
            with suppress(KeyboardInterrupt), ExitStack() as stack:
                (self.follow_edits if reload else self.supervise)(self.start(stack, host, port))
        except LaunchError as error:
            self.stderr.write(str(error))
            raise SystemExit(1) from None

    def start(self, stack: ExitStack, host: str, port: int) -> list[Child]:
        home = Home.current()
        if services.embedded(home) and home.is_full():
            raise LaunchError(home.no_space)
        if not (lock := home.lock("site", seconds=0.5)):
            raise LaunchError(f"Samepage is already running on {home.path}: stop it, or set SAMEPAGE_HOME.")
        stack.enter_context(lock)
        listener = stack.enter_context(site.listen(host, port))
        downloads.models()
        self.say(f"Starting Samepage with its data in {home.path}")
        started = stack.enter_context(services.running(home))
        if applied := site.migrate():
            self.say(f"Applied {counted(applied, 'migration')}.")
        site.check_broker()
        if warning := lost_keys():
            self.stderr.write(warning)
        worker = stack.enter_context(site.Worker())
        web = stack.enter_context(site.Web(home, listener))
        web.wait_until_ready()
        worker.wait_until_ready()
        self.say(f"Ready on port {web.address[1]}. Ctrl-C stops it. This sign-in link works once:")
        self.say(links.for_operator())
        services.disconnect()
        return [*started, worker, web]

    def supervise(self, children: list[Child]) -> None:
        supervisor = Supervisor(children, self.say)
        while True:
            time.sleep(0.5)
            supervisor.look()

    def follow_edits(self, children: list[Child]) -> None:
        """A process that an edit has broken stays down until the next edit."""
        *embedded, worker, web = children
        supervisor = Supervisor(embedded, self.say)
        for files in edits.edits(milliseconds=500):
            supervisor.look()
            if files:
                self.say(f"{os.path.relpath(files[0])} changed. Reloading.")
                web.restart()
                if not worker.alive or any(file.suffix == ".py" for file in files):
                    worker.restart()

    def say(self, line: str) -> None:
        # The output may go to a file on the very disk that is full.
        with suppress(OSError):
            self.stdout.write(line)
            self.stdout.flush()
