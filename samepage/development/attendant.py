"""The worker of one `runserver` process. Each reload ends both."""

import atexit
import os
import signal
import threading
from collections.abc import Callable
from contextlib import suppress

from django.db import connection

from samepage_core.services.outages import DATABASE_DOWN

from ..launcher import site
from ..launcher.supervision import Supervisor

LOOK_SECONDS = 0.5
MIGRATE = (
    "Samepage's tables are not up to date, so its chat is off. "
    "Run `python manage.py migrate` in another terminal. This server can keep running."
)


class Worker(site.Worker):
    # A warm shutdown would add seconds to each reload. The sweep sends its work again.
    stop_signal = signal.SIGKILL


class Attendant(threading.Thread):
    def __init__(self, say: Callable[[str], None], reloader: int | None) -> None:
        super().__init__(name="samepage-attendant", daemon=True)
        self.say = say
        self.reloader = reloader
        self.ending = threading.Event()
        atexit.register(self.end)

    def end(self) -> None:
        self.ending.set()
        if self.is_alive():
            self.join()

    def goes_on(self, seconds: float) -> bool:
        # A reloader that was killed took the embedded services along, and left this process the port.
        if self.reloader and os.getppid() != self.reloader:
            os._exit(1)
        return not self.ending.wait(seconds)

    def await_migrations(self) -> bool:
        if not site.is_migrated():
            self.say(MIGRATE)
            while self.goes_on(4 * LOOK_SECONDS):
                with suppress(*DATABASE_DOWN):
                    if site.is_migrated():
                        self.say("Samepage's tables are ready.")
                        break
        return not self.ending.is_set()

    def run(self) -> None:
        try:
            if not self.await_migrations():
                return
        finally:
            connection.close()
        with Worker() as worker:
            supervisor = Supervisor([worker], self.say)
            while self.goes_on(LOOK_SECONDS):
                supervisor.look()
