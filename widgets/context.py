from collections.abc import Callable, Hashable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, field
from typing import Any, TypeVar
from uuid import UUID

from django.utils.http import url_has_allowed_host_and_scheme

from samepage_core.users import User, UserId

T = TypeVar("T")

_read: ContextVar[dict[Hashable, Any]] = ContextVar("samepage_read")


@contextmanager
def loading_together() -> Iterator[None]:
    """The span within which `Context.once` remembers."""
    token = _read.set({})
    try:
        yield
    finally:
        _read.reset(token)


def notify(user_id: UserId, topic: str) -> None:
    """Reload the user's widgets that watch `topic`, in every tab, once the current transaction commits."""
    # Imported late: this package is loaded as an app, before models may be.
    from samepage_core.messaging import notices

    notices.notify(user_id, topic)


def _local(url: str) -> str:
    if not url_has_allowed_host_and_scheme(url, allowed_hosts=None):
        raise ValueError("A widget may navigate only to a path on this site.")
    return url


@dataclass(slots=True)
class Context:
    """Who is acting, and where. Effects reach the browser only if the command commits."""

    user: User
    instance: str
    # None while the page is first rendered over HTTP, before the browser has said which tab it is.
    tab: UUID | None = None
    # The same when a command is retried, so it can serve as an idempotency key.
    command_id: str = ""
    effects: list[list[object]] = field(default_factory=list)

    def once(self, read: Callable[..., T], *args: Hashable) -> T:
        """`read(*args)`, called once for all the widgets that load together. Do not change the result."""
        results = _read.get({})
        if (read, args) not in results:
            results[read, args] = read(*args)
        return results[read, args]

    def navigate(self, url: str) -> None:
        self.effects.append(["navigate", _local(url)])

    def push_url(self, url: str) -> None:
        """Change the address without loading a page. Going Back loads the earlier address."""
        self.effects.append(["push", _local(url)])

    def toast(self, text: str) -> None:
        self.effects.append(["toast", text])

    def emit(self, name: str, **detail: object) -> None:
        """Dispatch the DOM event `sp:<name>` from the widget's element."""
        self.effects.append(["emit", name, self.instance, detail])
