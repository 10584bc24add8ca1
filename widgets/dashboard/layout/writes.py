"""Every change to dashboards and their layout. A user's changes take turns on that user's row."""

from collections.abc import Iterator
from contextlib import contextmanager

from django.db import transaction
from django.db.models import F

from widgets import NotFound, Refused, TooLarge, notify, registry
from widgets.toolkit import Passage, User, lock_user, names, passages

from .. import recent
from ..models import MAX_NAME, Dashboard, Placement, Width
from ..options import options

TOPIC = "dashboards"


@contextmanager
def changing(user: User, topic: str = TOPIC) -> Iterator[None]:
    with transaction.atomic():
        lock_user(user.pk)
        yield
        notify(user.pk, topic)


def _passage(place: Dashboard | Placement, text: str) -> Passage:
    return passages.of_place(place.user_id, place.key, place.title, text, place.get_absolute_url())


def _index(dashboard: Dashboard) -> None:
    """So that it and its widgets can be found by name or meaning."""
    placements = [placed for placed in dashboard.cards if placed.installed]
    contents = ", ".join(placed.title for placed in placements) or "no widgets"
    found = [_passage(dashboard, f"{dashboard.name}, a dashboard with {contents}")]
    for placed in placements:
        what = registry[placed.kind].declared.label
        text = f"{placed.title}, a {what} widget on the dashboard {dashboard.name}"
        found.append(_passage(placed, text))
    passages.put(found)


def _forget(user: User, keys: list[str]) -> None:
    passages.remove(user.pk, passages.PLACES, keys)
    recent.forget(user, keys)


def create(user: User, name: str) -> Dashboard:
    with changing(user):
        Dashboard.require_room(user, options().MAX_DASHBOARDS_PER_USER)
        dashboard = Dashboard(user=user)
        dashboard.save_as(names.tidy(name, "dashboard", MAX_NAME))
        _index(dashboard)
    return dashboard


def rename(user: User, dashboard_id: int, name: str) -> None:
    with changing(user):
        dashboard = Dashboard.objects.get(user=user, pk=dashboard_id)
        dashboard.save_as(names.tidy(name, "dashboard", MAX_NAME))
        _index(dashboard)
        recent.revise(user, dashboard.key, title=dashboard.name)


def delete(user: User, dashboard_id: int) -> None:
    with changing(user):
        dashboard = Dashboard.objects.get(user=user, pk=dashboard_id)
        if Dashboard.objects.filter(user=user).count() == 1:
            raise Refused("This is your only dashboard. Create another before you delete it.")
        _forget(user, [dashboard.key, *(placed.key for placed in dashboard.cards)])
        dashboard.discard()
        dashboard.cards.update(deleted_at=dashboard.deleted_at)


def restore(user: User, dashboard_id: int) -> Dashboard:
    """Bring a deleted dashboard back, with the widgets that it had then."""
    with changing(user):
        dashboard = Dashboard.with_deleted.get(user=user, pk=dashboard_id)
        if dashboard.deleted_at:
            Dashboard.require_room(user, options().MAX_DASHBOARDS_PER_USER)
            dashboard.placements.filter(deleted_at=dashboard.deleted_at).update(deleted_at=None)
            dashboard.restore()
            _index(dashboard)
    return dashboard


def _require_addable(kind: str) -> None:
    if kind not in registry or not registry[kind].declared.addable:
        raise NotFound("That kind of widget cannot be added.")


def _place(placement: Placement, dashboard: Dashboard, position: int | None = None) -> None:
    """Put a new or removed widget on a dashboard, by default at the end."""
    titles = list(dashboard.cards.values_list("title", flat=True))
    if len(titles) >= (limit := options().MAX_WIDGETS_PER_DASHBOARD):
        raise TooLarge(f"A dashboard holds up to {limit} widgets. Remove one, or use another dashboard.")
    placement.dashboard = dashboard
    placement.title = names.unused(placement.title, names.among(titles), MAX_NAME)
    placement.position = len(titles) if position is None else min(position, len(titles))
    dashboard.cards.filter(position__gte=placement.position).update(position=F("position") + 1)
    placement.restore()
    _index(dashboard)


def add(user: User, dashboard_id: int, kind: str, width: Width = Width.HALF, rows: int = 1) -> Placement:
    """The widget of this kind that was last removed from this dashboard, with its data, or else a new one."""
    _require_addable(kind)
    with changing(user):
        dashboard = Dashboard.objects.get(user=user, pk=dashboard_id)
        if not (placement := Placement.deleted().filter(dashboard=dashboard, kind=kind).first()):
            taken = Placement.with_deleted.filter(user=user).values_list("instance", flat=True)
            placement = Placement(user=user, kind=kind, width=width, rows=rows)
            placement.instance = names.unused(kind, names.among(taken), MAX_NAME, "-")
            placement.title = registry[kind].declared.label
        _place(placement, dashboard)
    return placement


def remove(user: User, instance: str) -> None:
    with changing(user):
        placement = Placement.objects.get(user=user, instance=instance)
        placement.discard()
        placement.dashboard.cards.filter(position__gt=placement.position).update(position=F("position") - 1)
        _forget(user, [placement.key])
        _index(placement.dashboard)


def put_back(user: User, dashboard_id: int, instance: str) -> None:
    """Restore a removed widget to its old place, or to the end of another dashboard."""
    with changing(user):
        dashboard = Dashboard.objects.get(user=user, pk=dashboard_id)
        placement = Placement.with_deleted.get(user=user, instance=instance)
        if placement.deleted_at:
            _require_addable(placement.kind)
            _place(placement, dashboard, placement.position if placement.dashboard == dashboard else None)


def move(user: User, instance: str, by: int) -> Placement:
    with changing(user):
        placement = Placement.objects.get(user=user, instance=instance)
        order = list(placement.dashboard.cards.exclude(pk=placement.pk))
        order.insert(min(max(placement.position + by, 0), len(order)), placement)
        for position, placed in enumerate(order):
            placed.position = position
        Placement.objects.bulk_update(order, ["position"])
    return placement


def retitle(user: User, instance: str, title: str) -> None:
    with changing(user):
        placement = Placement.objects.get(user=user, instance=instance)
        placement.title = names.tidy(title, "widget", MAX_NAME)
        placement.save()
        _index(placement.dashboard)
        recent.revise(user, placement.key, title=placement.title)


def shape(user: User, instance: str, **looks: Width | int) -> None:
    with changing(user):
        if not Placement.objects.filter(user=user, instance=instance).update(**looks):
            raise Placement.DoesNotExist
