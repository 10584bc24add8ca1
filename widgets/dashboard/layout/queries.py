from widgets import registry
from widgets.toolkit import User

from ..models import Dashboard, Link, Placement, Visit


def addable(dashboard: Dashboard) -> list[Placement]:
    """An unsaved placement of every kind that users may add."""
    kinds = (widget.declared for widget in registry.values() if widget.declared.addable)
    offers = (Placement(dashboard=dashboard, instance=k.kind, kind=k.kind, title=k.label) for k in kinds)
    return sorted(offers, key=lambda offer: offer.title)


def openable(user: User, dashboard: Dashboard) -> list[Placement]:
    """What the drawer can show: this dashboard's widgets, the user's others, and kinds not yet placed."""
    placed = sorted(Placement.objects.filter(user=user), key=lambda p: p.dashboard_id != dashboard.pk)
    taken = {placement.instance for placement in placed}
    return placed + [offer for offer in addable(dashboard) if offer.instance not in taken]


def drawer(user: User, dashboard: Dashboard, instance: str) -> Placement | None:
    return next((p for p in openable(user, dashboard) if p.instance == instance), None) if instance else None


def removed(user: User) -> list[Placement]:
    """Those of a deleted dashboard are left out, since they come back with it."""
    return list(Placement.deleted().filter(user=user, dashboard__deleted_at=None).select_related("dashboard"))


def links(user: User) -> list[Link]:
    """Removed ones too."""
    return list(Link.with_deleted.filter(user=user))


def visits(user: User, limit: int) -> list[Visit]:
    return list(Visit.objects.filter(user=user)[:limit])


def keys_of_places(user: User, kind: str) -> dict[str, tuple[str, str]]:
    """By instance, the keys of each placed widget of this kind and of its dashboard."""
    placed = Placement.objects.filter(user=user, kind=kind).select_related("dashboard")
    return {own.instance: (own.key, own.dashboard.key) for own in placed}
