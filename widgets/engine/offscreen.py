"""Rendering a stored widget away from its page, to see what it would show."""

import logging

from django.db import transaction

from samepage_core.services.outages import is_outage
from uistate.models import WidgetState

from ..base import registry
from ..context import Context
from .projection import restore
from .rendering import Rendering, Spec, render

logger = logging.getLogger(__name__)


def rendered(stored: WidgetState) -> Rendering | None:
    """None if the widget fails to load."""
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
