"""Filling one user's account through the product's own writes."""

from itertools import cycle, islice

from widgets.dashboard import starter
from widgets.dashboard.layout import writes


def fill_dashboard(user, widgets):
    """With more of the four kinds that a new account's dashboard has, so that only their number varies."""
    dashboard = starter.first_dashboard(user)
    for kind in islice(cycle(starter.HOME), widgets - dashboard.placements.count()):
        writes.add(user, dashboard.pk, kind)
