from django.db.models import Exists, OuterRef
from django.dispatch import receiver

from widgets.toolkit import User, upkeep

from .models import Dashboard, Link, Placement, Visit

PLACED = ("instance", "kind", "title", "width", "rows", "collapsed", "deleted_at")
LINKED = ("instance", "title", "url", "deleted_at")


@receiver(upkeep.exporting)
def export(user: User, **kwargs: object) -> dict[str, object]:
    return {
        "dashboards.json": [
            {"name": row.name, "widgets": list(row.placements.values(*PLACED)), "deleted_at": row.deleted_at}
            for row in Dashboard.with_deleted.filter(user=user)
        ],
        "quick-links.json": list(Link.with_deleted.filter(user=user).values(*LINKED)),
        "recent.json": list(Visit.objects.filter(user=user).values("key", "title", "url", "at")),
    }


@receiver(upkeep.prune)
def prune(**kwargs: object) -> None:
    """A widget that holds links stays, and so does its dashboard, since it is the only way to them."""
    Link.expired().delete()
    links = Link.with_deleted.filter(user=OuterRef("user"), instance=OuterRef("instance"))
    Dashboard.expired().exclude(placements__in=Placement.with_deleted.filter(Exists(links))).delete()
    Placement.expired().filter(~Exists(links), dashboard__deleted_at=None).delete()
