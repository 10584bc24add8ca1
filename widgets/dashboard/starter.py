"""What a new account starts with."""

from django.urls import reverse

from widgets import registry
from widgets.toolkit import User

from . import links
from .layout import writes
from .models import Dashboard
from .options import options

# Each kind's rows. Three cards stack beside the board, so that all four are in view on a laptop.
HOME = {"recent": 1, "chess": 3, "quick-links": 1, "settings": 1}
EXPLORE = {"search": 1, "inspector": 1}


def _furnish(user: User, name: str, heights: dict[str, int]) -> Dashboard:
    dashboard = writes.create(user, name)
    for kind, rows in heights.items():
        if kind in registry:
            writes.add(user, dashboard.pk, kind, rows=rows)
    return dashboard


def _add_samples(user: User) -> None:
    if EXPLORE.keys() & registry.keys():
        _furnish(user, "Explore", EXPLORE)
    links.save(user, "quick-links", "Django documentation", "https://docs.djangoproject.com/")
    links.save(user, "quick-links", "Chess puzzles", "https://lichess.org/training")
    links.save(user, "quick-links", "Samepage API", reverse("samepage:api:openapi-view"))


def first_dashboard(user: User) -> Dashboard:
    """Made on the first visit. The last dashboard cannot be deleted, so that happens once."""
    dashboards = Dashboard.objects.filter(user=user)
    if first := dashboards.first():
        return first
    with writes.changing(user):
        if not (first := dashboards.first()):
            first = _furnish(user, "Home", HOME)
            if options().SAMPLE_CONTENT:
                _add_samples(user)
    return first
