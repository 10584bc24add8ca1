"""A widget that is loaded away from its page, by a thread that other users share."""

import threading

from uistate.models import WidgetState
from widgets import Widget
from widgets.engine import offscreen


def test_a_load_that_hangs_is_given_up_and_not_started_again(declare, open_tab, owner, stranger, settings):
    free, loads = threading.Event(), []

    class Uplink(Widget, kind="uplink", template="widgets/tally.html"):
        def load(self, ctx):
            loads.append(ctx.user)
            if ctx.user == owner:
                free.wait(60)

    free.set()
    for user in (owner, stranger):
        open_tab(user, '{% widget "uplink" %}')
    own, other = (WidgetState.objects.get(user=user, widget_type="uplink") for user in (owner, stranger))
    settings.SAMEPAGE = {**settings.SAMEPAGE, "WORKER_TIMEOUT_SECONDS": 4}
    free.clear()
    loads.clear()
    try:
        assert [offscreen.rendered(own), offscreen.rendered(own)] == [None, None]
        assert offscreen.rendered(other)
        assert loads == [owner, stranger]
    finally:
        free.set()
