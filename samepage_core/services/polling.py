"""Waiting, in a thread, for something that sends no notice."""

import math
import time
from collections.abc import Iterator

PAUSE_SECONDS = 0.05


def attempts(seconds: float = math.inf) -> Iterator[float]:
    """Yields the seconds waited so far: at once, and then after each pause until `seconds` are up."""
    started = time.monotonic()
    yield 0
    while time.monotonic() - started < seconds:
        time.sleep(PAUSE_SECONDS)
        yield time.monotonic() - started
