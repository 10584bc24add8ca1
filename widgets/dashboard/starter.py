"""What a new account starts with."""

from django.urls import reverse

from widgets import registry
from widgets.toolkit import User

from . import links
from .layout import writes
from .models import Dashboard, Width
from .options import options

# Each kind's width and rows. Three cards stack beside the board, so that all four are in view on a laptop.
HOME = {
    "recent": (Width.HALF, 1),
    "chess": (Width.HALF, 3),
    "quick-links": (Width.HALF, 1),
    "settings": (Width.HALF, 1),
}
EXPLORE = {"search": (Width.HALF, 1), "inspector": (Width.HALF, 1)}


def _furnish(user: User, name: str, sizes: dict[str, tuple[Width, int]]) -> Dashboard:
    dashboard = writes.create(user, name)
    for kind, size in sizes.items():
        if kind in registry:
            writes.add(user, dashboard.pk, kind, *size)
    return dashboard


def _add_samples(user: User) -> None:
    if EXPLORE.keys() & registry.keys():
        _furnish(user, "Explore", EXPLORE)
    for title, url in {
        "Django documentation": "https://docs.djangoproject.com/",
        "Chess puzzles": "https://lichess.org/training",
        "Samepage API": reverse("samepage:api:openapi-view"),
    }.items():
        links.save(user, "quick-links", title, url)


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
