"""Telling a service that hangs from one that is busy. A stopped server still accepts connections."""

import threading
import time
from collections.abc import Callable

ASK_EVERY_SECONDS = 1


class Watch:
    """Asks a service for a sign of life from a thread of its own, so that no caller waits for the reply.

    `answers` makes one attempt, and returns False only if that timed out.
    """

    def __init__(self, answers: Callable[[], bool]) -> None:
        self.answers = answers
        self.heard_at = self.asked_at = 0.0
        self.asking = threading.Thread()
        self.lock = threading.Lock()

    def hear(self) -> None:
        self.heard_at = time.monotonic()

    def ask(self) -> None:
        with self.lock:
            if not self.asking.is_alive() and time.monotonic() - self.asked_at >= ASK_EVERY_SECONDS:
                self.asked_at = time.monotonic()
                self.asking = threading.Thread(target=self._insist, name="samepage-watch", daemon=True)
                self.asking.start()

    def _insist(self) -> None:
        while not self.answers():
            time.sleep(0.1)
        self.hear()

    def silent_seconds(self) -> float:
        """For how long a question has been open, with no other word from the service."""
        if not self.asking.is_alive():
            return 0
        return time.monotonic() - max(self.asked_at, self.heard_at)
