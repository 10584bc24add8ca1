"""Restarting what ends: at once, and then ever more slowly while it keeps ending."""

import time
from collections.abc import Callable
from dataclasses import dataclass

from samepage_core.services import outages

from ..home import Home, LaunchError
from .children import Child
from .services import Postgres

STEADY_SECONDS = 10
FIRST_PAUSE_SECONDS = 1
LONGEST_PAUSE_SECONDS = 30


@dataclass
class Ward:
    child: Child
    started_at: float = float("-inf")
    pause: float = 0
    due_at: float | None = None


class Supervisor:
    def __init__(self, children: list[Child], say: Callable[[str], None]) -> None:
        self.wards = [Ward(child) for child in children]
        self.say = say
        self.has_database = any(isinstance(child, Postgres) for child in children)
        self.disk_was_full = False

    def look(self) -> None:
        if self.has_database:
            self.look_at_disk(Home.current())
        for ward in self.wards:
            if ward.due_at is None and not ward.child.alive:
                self.schedule(ward)
            if ward.due_at is not None and time.monotonic() >= ward.due_at:
                self.restart(ward)

    def look_at_disk(self, home: Home) -> None:
        if full := home.is_full():
            outages.report_full_disk()
        if full != self.disk_was_full:
            self.say(home.no_space if full else "The disk has room again.")
        self.disk_was_full = full

    def schedule(self, ward: Ward) -> None:
        ended = f"{ward.child.name} ended with status {ward.child.process.returncode}."
        if time.monotonic() - ward.started_at > STEADY_SECONDS:
            ward.pause = 0
            self.say(f"{ended} Restarting it.")
        else:
            ward.pause = min(max(2 * ward.pause, FIRST_PAUSE_SECONDS), LONGEST_PAUSE_SECONDS)
            self.say(f"{ended} {ward.child.cause()} Restarting it in {ward.pause:g} s.")
        ward.due_at = time.monotonic() + ward.pause

    def restart(self, ward: Ward) -> None:
        try:
            ward.child.restart()
        except (LaunchError, OSError) as error:
            self.say(f"{ward.child.name} could not be started: {error}")
        ward.started_at, ward.due_at = time.monotonic(), None
