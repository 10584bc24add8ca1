from typing import Any

from django.dispatch import receiver

from uistate import signals

from .models import Dashboard, Link, Visit

PLACED = ("instance", "kind", "title", "width", "rows", "collapsed")


@receiver(signals.exporting)
def export(user: Any, **kwargs: Any) -> dict[str, Any]:
    return {
        "dashboards.json": [
            {"name": dashboard.name, "widgets": list(dashboard.placements.values(*PLACED))}
            for dashboard in Dashboard.objects.filter(user=user)
        ],
        "quick-links.json": list(Link.objects.filter(user=user).values("instance", "title", "url")),
        "recent.json": list(Visit.objects.filter(user=user).values("key", "title", "url", "at")),
    }
