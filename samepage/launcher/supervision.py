"""Restarting what ends: at once, and then ever more slowly while it keeps ending."""

import time
from collections.abc import Callable, Iterator

from samepage_core.services import outages

from ..home import Home, LaunchError
from .children import Child
from .services import Postgres

STEADY_SECONDS = 10
FIRST_PAUSE_SECONDS = 1
LONGEST_PAUSE_SECONDS = 30


class Supervisor:
    def __init__(self, children: list[Child], say: Callable[[str], None]) -> None:
        self.watches = [self.keep_alive(child) for child in children]
        self.say = say
        self.has_database = any(isinstance(child, Postgres) for child in children)
        self.disk_was_full = False

    def look(self) -> None:
        if self.has_database:
            self.look_at_disk(Home.current())
        for watch in self.watches:
            next(watch)

    def look_at_disk(self, home: Home) -> None:
        if full := home.is_full():
            outages.report_full_disk()
        if full != self.disk_was_full:
            self.say(home.no_space if full else "The disk has room again.")
        self.disk_was_full = full

    def keep_alive(self, child: Child) -> Iterator[None]:
        """Yields wherever it would wait, so that one thread can watch every child."""
        started_at, pause = float("-inf"), 0.0
        while True:
            while child.alive:
                yield
            ended = f"{child.name} ended with status {child.process.returncode}."
            if time.monotonic() - started_at > STEADY_SECONDS:
                pause = 0
                self.say(f"{ended} Restarting it.")
            else:
                pause = min(max(2 * pause, FIRST_PAUSE_SECONDS), LONGEST_PAUSE_SECONDS)
                self.say(f"{ended} {child.cause()} Restarting it in {pause:g} s.")
            due_at = time.monotonic() + pause
            while time.monotonic() < due_at:
                yield
            try:
                child.restart()
            except (LaunchError, OSError) as error:
                self.say(f"{child.name} could not be started: {error}")
            started_at = time.monotonic()
