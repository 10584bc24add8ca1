import math
import threading
import time
from collections import Counter
from contextlib import suppress
from typing import Any

from redis import RedisError

from uistate.caching import cache
from uistate.conf import options
from uistate.errors import TooFast

# A process tells the others of each hundredth of the limit, so that few requests cost a round trip.
REPORTS = 100


class RequestCounter:
    """Each user's requests in the current minute, across web processes while the broker is up."""

    def __init__(self) -> None:
        self.lock = threading.Lock()
        self.minute = 0.0
        self.here: Counter[Any] = Counter()
        self.elsewhere: Counter[Any] = Counter()

    def admit(self, user: Any) -> None:
        minute, second = divmod(time.time(), 60)
        limit = options().MAX_REQUESTS_PER_MINUTE
        with self.lock:
            if minute != self.minute:
                self.minute, self.here, self.elsewhere = minute, Counter(), Counter()
            self.here[user.pk] += 1
            count, elsewhere = self.here[user.pk], self.elsewhere
        if count % (step := max(1, limit // REPORTS)) == 0:
            key = f"samepage.requests.{user.pk}.{minute}"
            with suppress(RedisError, ValueError):
                cache.add(key, 0, 120)
                elsewhere[user.pk] = max(0, cache.incr(key, step) - count)
        if count + elsewhere[user.pk] > limit:
            raise TooFast(f"The limit is {limit:,} requests a minute.", math.ceil(60 - second))


requests = RequestCounter()
