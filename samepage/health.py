"""Whether the parts of the site are ready."""

import os
import socket
from contextlib import suppress

from django.db import Error, connection
from django.http import HttpRequest, JsonResponse
from django.views.decorators.cache import never_cache
from redis import RedisError

from uistate.caching import cache
from uistate.outages import WORKER_KEY

BEAT_SECONDS = 2


def worker_name(pid: int | None = None) -> str:
    return f"samepage-{pid or os.getpid()}@{socket.gethostname()}"


def report_worker() -> None:
    cache.set(WORKER_KEY, worker_name(), 5 * BEAT_SECONDS)


def warm_worker() -> str | None:
    """The worker that reported last, if it did so lately."""
    with suppress(RedisError):
        return cache.get(WORKER_KEY)
    return None


def forget_worker(pid: int) -> None:
    if warm_worker() == worker_name(pid):
        with suppress(RedisError):
            cache.delete(WORKER_KEY)


def database() -> bool:
    with suppress(Error), connection.cursor() as cursor:
        cursor.execute("SELECT 1")
        return True
    return False


def broker() -> bool:
    with suppress(RedisError):
        cache.has_key(WORKER_KEY)
        return True
    return False


def parts() -> dict[str, bool]:
    return {"database": database(), "broker": broker(), "worker": bool(warm_worker())}


@never_cache
def healthz(request: HttpRequest) -> JsonResponse:
    ready = parts()
    return JsonResponse(ready, status=200 if all(ready.values()) else 503)
