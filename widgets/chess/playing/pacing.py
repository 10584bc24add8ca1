import time

SLICE_SECONDS = 0.001


class Pace:
    """Call it from a long computation to hand over the GIL every millisecond.

    Python would do so every five, and another thread waits that long again after each query or send.
    """

    def __init__(self) -> None:
        self.due = 0.0

    def __call__(self) -> None:
        if time.monotonic() > self.due:
            time.sleep(SLICE_SECONDS / 10)
            self.due = time.monotonic() + SLICE_SECONDS
