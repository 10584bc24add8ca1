"""What a user has removed and can still restore, and when it goes for good."""

from datetime import timedelta
from typing import Any

from django.db.models import Exists, OuterRef
from django.dispatch import receiver
from django.utils import timezone

from widgets.toolkit import upkeep

from ..models import Dashboard, Link, Placement

KEPT = timedelta(days=30)


def widgets(user: Any) -> list[Placement]:
    """Newest first. Those of a deleted dashboard come back with it."""
    removed = Placement.with_removed.filter(user=user, removed_at__isnull=False, dashboard__removed_at=None)
    return list(removed.select_related("dashboard").order_by("-removed_at"))


@receiver(upkeep.prune)
def prune(**kwargs: Any) -> None:
    """A widget that holds links stays, and so does its dashboard, since it is the only way to them."""
    cutoff = timezone.now() - KEPT
    Link.with_removed.filter(removed_at__lt=cutoff).delete()
    links = Link.with_removed.filter(user=OuterRef("user"), instance=OuterRef("instance"))
    holders = Placement.with_removed.filter(Exists(links))
    Dashboard.with_removed.filter(removed_at__lt=cutoff).exclude(placements__in=holders).delete()
    Placement.with_removed.filter(~Exists(links), removed_at__lt=cutoff, dashboard__removed_at=None).delete()
