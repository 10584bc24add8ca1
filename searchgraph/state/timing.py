from time import perf_counter


class Stopwatch:
    """Durations in milliseconds."""

    def __init__(self) -> None:
        self.started = self.lapped = perf_counter()

    def total(self) -> float:
        return round((perf_counter() - self.started) * 1000, 2)

    def lap(self) -> float:
        previous, self.lapped = self.lapped, perf_counter()
        return round((self.lapped - previous) * 1000, 2)
