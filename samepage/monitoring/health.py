"""Whether the parts of the site are ready."""

import os
import socket
from contextlib import suppress

from django.db import Error, connection
from django.http import HttpRequest, JsonResponse
from django.views.decorators.cache import never_cache
from redis import RedisError

from samepage_core.services.caching import cache
from samepage_core.services.outages import FULL_DISK_KEY, WORKER_KEY

from ..home import Home

BEAT_SECONDS = 2
CAUSES = {
    "database": "The database is unavailable.",
    "broker": "The message broker is unavailable.",
    "worker": "No worker is ready.",
}
FULL_DISK = "The database's disk is full."


def worker_name(pid: int | None = None) -> str:
    return f"samepage-{pid or os.getpid()}@{socket.gethostname()}"


def report_worker() -> None:
    cache.set(WORKER_KEY, worker_name(), 5 * BEAT_SECONDS)


def has_reported(pid: int) -> bool:
    """Whether this worker is the one that reported last, and did so lately."""
    with suppress(RedisError):
        return cache.get(WORKER_KEY) == worker_name(pid)
    return False


def forget_worker(pid: int) -> None:
    if has_reported(pid):
        with suppress(RedisError):
            cache.delete(WORKER_KEY)


def database() -> bool:
    with suppress(Error), connection.cursor() as cursor:
        # Hosted databases turn read-only when they run out of space.
        cursor.execute("SHOW transaction_read_only")
        return cursor.fetchone() == ("off",)
    return False


def disk_is_full() -> bool:
    """An embedded server's disk can be measured. Another's is known only by a write that failed."""
    home = Home.named()
    if connection.settings_dict["HOST"] == str(home.socket_folder) and home.is_full():
        return True
    with suppress(RedisError):
        return cache.has_key(FULL_DISK_KEY)
    return False


def parts() -> dict[str, bool]:
    ready = {"database": database() and not disk_is_full(), "broker": False, "worker": False}
    with suppress(RedisError):
        ready |= {"broker": True, "worker": cache.has_key(WORKER_KEY)}
    return ready


@never_cache
def healthz(request: HttpRequest) -> JsonResponse:
    ready = parts()
    if all(ready.values()):
        return JsonResponse(ready)
    cause = next(CAUSES[part] for part in ready if not ready[part])
    return JsonResponse({**ready, "detail": FULL_DISK if disk_is_full() else cause}, status=503)
