from typing import Any

from django.dispatch import receiver

from widgets.toolkit import upkeep

from .models import Dashboard, Link, Visit

PLACED = ("instance", "kind", "title", "width", "rows", "collapsed", "removed_at")
LINKED = ("instance", "title", "url", "removed_at")


@receiver(upkeep.exporting)
def export(user: Any, **kwargs: Any) -> dict[str, Any]:
    return {
        "dashboards.json": [
            {"name": row.name, "widgets": list(row.placements.values(*PLACED)), "removed_at": row.removed_at}
            for row in Dashboard.with_removed.filter(user=user)
        ],
        "quick-links.json": list(Link.with_removed.filter(user=user).values(*LINKED)),
        "recent.json": list(Visit.objects.filter(user=user).values("key", "title", "url", "at")),
    }
