"""One user's requests take turns, so that those which wait for a lock cannot hold every connection."""

import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import wraps
from typing import Concatenate, ParamSpec, TypeVar
from weakref import WeakValueDictionary

from asgiref.sync import iscoroutinefunction
from django.db import OperationalError, connection
from django.http import HttpRequest

from ..services.outages import is_lock_timeout
from .locks import limited_waits

P = ParamSpec("P")
T = TypeVar("T")

REQUESTS_PER_USER = 4
BRIEF_WAIT_SECONDS = 0.1


class _Share:
    def __init__(self) -> None:
        self.turns = threading.Semaphore(REQUESTS_PER_USER)
        self.timed_out_at = 0.0


_shares: WeakValueDictionary[object, _Share] = WeakValueDictionary()
_finding = threading.Lock()


@contextmanager
def _turn(user_id: object) -> Iterator[None]:
    with _finding:
        share = _shares.setdefault(user_id, _Share())
    arrived = time.monotonic()
    if not share.turns.acquire(blocking=False):
        if not connection.in_atomic_block:
            connection.close()
        share.turns.acquire()
    try:
        # Once a request has waited for a lock in vain, those queued behind it need not wait as long.
        with limited_waits(BRIEF_WAIT_SECONDS if share.timed_out_at > arrived else None):
            yield
    except OperationalError as error:
        if is_lock_timeout(error):
            share.timed_out_at = time.monotonic()
        raise
    finally:
        share.turns.release()


def in_turn(view: Callable[Concatenate[HttpRequest, P], T]) -> Callable[Concatenate[HttpRequest, P], T]:
    """An async view is left alone: it holds no connection, and writes through `in_users_thread`."""

    @wraps(view)
    def respond(request: HttpRequest, /, *args: P.args, **kwargs: P.kwargs) -> T:
        user = getattr(request, "auth", None) or request.user
        with _turn(user.pk) if user.is_authenticated else limited_waits():
            return view(request, *args, **kwargs)

    is_async = iscoroutinefunction(view)
    return view if is_async else respond
