import pytest

from widgets.dashboard.layout import writes


@pytest.fixture
def desk(owner):
    """The address of a dashboard with Recent and an empty Quick Links."""
    dashboard = writes.create(owner, "Desk")
    for kind in ("recent", "quick-links"):
        writes.add(owner, dashboard.pk, kind)
    return dashboard.get_absolute_url()
