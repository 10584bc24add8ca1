"""Dashboards and placed widgets as passages, so that they can be found by name or meaning."""

from widgets import registry
from widgets.toolkit import Passage, passages

from ..models import Dashboard, Placement

SOURCE = "places"


def _passage(place: Dashboard | Placement, text: str, type_: str) -> Passage:
    meta = {"url": place.get_absolute_url(), "type": type_}
    return Passage(
        user_id=place.user_id, source=SOURCE, key=place.key, title=place.title, text=text, meta=meta
    )


def put(dashboard: Dashboard) -> None:
    placements = [placed for placed in dashboard.cards if placed.kind in registry]
    contents = ", ".join(placed.title for placed in placements) or "no widgets"
    found = [_passage(dashboard, f"{dashboard.name}, a dashboard with {contents}", "dashboard")]
    for placed in placements:
        what = registry[placed.kind].declared.label
        text = f"{placed.title}, a {what} widget on the dashboard {dashboard.name}"
        found.append(_passage(placed, text, "widget"))
    passages.put(found)
