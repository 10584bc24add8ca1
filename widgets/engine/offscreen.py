"""Rendering a stored widget away from its page, to see what it would show."""

import logging
import threading
from concurrent.futures import Future

from django.db import connections, transaction

from samepage_core.database.locks import limited_waits
from samepage_core.options import options
from samepage_core.services.outages import is_outage
from uistate.models import WidgetState

from ..base import registry
from ..context import Context
from .projection import restore
from .rendering import Rendering, Spec, render

# Each holds a thread and a database connection, and cannot be stopped.
MAX_OVERDUE_OF_A_KIND = 3

logger = logging.getLogger(__name__)

# The loads that are past their deadline, and have not yet ended.
_overdue: dict[Future[Rendering | None], WidgetState] = {}


def _render(stored: WidgetState) -> Rendering | None:
    try:
        with transaction.atomic():
            widget = restore(registry[stored.widget_type], stored.restorable())
            widget.load(Context(stored.user, stored.instance, stored.tab.key))
            rendering = render(Spec(stored.widget_type, stored.instance), widget)
            # The user did not open it, so whatever its `load` wrote must not stay.
            transaction.set_rollback(True)
    except Exception as error:
        if is_outage(error):
            raise
        # The error's text is left out, since it may quote what is private.
        logger.debug("The widget %s did not load off screen: %s", stored.widget_type, type(error).__name__)
        return None
    return rendering


def _render_into(outcome: Future[Rendering | None], stored: WidgetState) -> None:
    try:
        with limited_waits():
            outcome.set_result(_render(stored))
    except Exception as error:
        outcome.set_exception(error)
    finally:
        connections.close_all()


def _would_hang(stored: WidgetState) -> bool:
    users = [other.user_id for other in list(_overdue.values()) if other.widget_type == stored.widget_type]
    return stored.user_id in users or len(users) >= MAX_OVERDUE_OF_A_KIND


def rendered(stored: WidgetState) -> Rendering | None:
    """None if the widget fails to load, or takes too long for a thread that users share."""
    if _would_hang(stored):
        return None
    outcome: Future[Rendering | None] = Future()
    threading.Thread(
        target=_render_into, args=(outcome, stored), name="samepage-offscreen", daemon=True
    ).start()
    try:
        return outcome.result(options().WORKER_TIMEOUT_SECONDS / 2)
    except TimeoutError:
        logger.warning("The widget %s took too long to load off screen", stored.widget_type)
        _overdue[outcome] = stored
        outcome.add_done_callback(_overdue.pop)
        return None
