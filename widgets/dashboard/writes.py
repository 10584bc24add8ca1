"""Every change to dashboards and their layout. A user's changes take turns on that user's row."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from django.db import transaction
from django.db.models import F

from uistate.conf import options
from uistate.errors import Conflict, NotFound, TooLarge
from uistate.locks import lock_user
from widgets import Refused, notify, registry

from . import names, places, recent
from .models import Dashboard, Placement, Width

TOPIC = "dashboards"


@contextmanager
def changing(user: Any, topic: str = TOPIC) -> Iterator[None]:
    with transaction.atomic():
        lock_user(user.pk)
        yield
        notify(user.pk, topic)


def _free_name(user: Any, name: str, dashboard_id: int = 0) -> str:
    name = names.tidy(name, "dashboard")
    if Dashboard.objects.filter(user=user, name__iexact=name).exclude(pk=dashboard_id).exists():
        raise Conflict(f"You already have a dashboard named “{name}”.")
    return name


def _forget(user: Any, keys: list[str]) -> None:
    places.remove(user.pk, keys)
    recent.forget(user, keys)


def create(user: Any, name: str) -> Dashboard:
    with changing(user):
        if Dashboard.objects.filter(user=user).count() >= (limit := options().MAX_DASHBOARDS_PER_USER):
            raise TooLarge(f"You can have up to {limit} dashboards. Delete one first.")
        dashboard = Dashboard.objects.create(user=user, name=_free_name(user, name))
        places.put(dashboard)
    return dashboard


def rename(user: Any, dashboard_id: int, name: str) -> None:
    with changing(user):
        dashboard = Dashboard.objects.get(user=user, pk=dashboard_id)
        dashboard.name = _free_name(user, name, dashboard_id)
        dashboard.save()
        places.put(dashboard)
        recent.revise(user, dashboard.key, title=dashboard.name)


def delete(user: Any, dashboard_id: int) -> None:
    with changing(user):
        dashboard = Dashboard.objects.get(user=user, pk=dashboard_id)
        if Dashboard.objects.filter(user=user).count() == 1:
            raise Refused("This is your only dashboard. Create another before you delete it.")
        _forget(user, [dashboard.key, *(placed.key for placed in dashboard.placements.all())])
        dashboard.delete()


def add(user: Any, dashboard_id: int, kind: str, width: Width = Width.HALF, rows: int = 1) -> Placement:
    """It takes the lowest free id of its kind, so adding a removed widget again brings its data back."""
    if kind not in registry or not registry[kind].declared.addable:
        raise NotFound("That kind of widget cannot be added.")
    with changing(user):
        dashboard = Dashboard.objects.get(user=user, pk=dashboard_id)
        titles = list(dashboard.placements.values_list("title", flat=True))
        if len(titles) >= (limit := options().MAX_WIDGETS_PER_DASHBOARD):
            raise TooLarge(f"A dashboard holds up to {limit} widgets. Remove one, or use another dashboard.")
        taken = set(Placement.objects.filter(user=user).values_list("instance", flat=True))
        placement = dashboard.placements.create(
            user=user,
            instance=names.unused(kind, taken, "-"),
            kind=kind,
            title=names.unused(registry[kind].declared.label, titles),
            position=len(titles),
            width=width,
            rows=rows,
        )
        places.put(dashboard)
    return placement


def remove(user: Any, instance: str) -> None:
    with changing(user):
        placement = Placement.objects.get(user=user, instance=instance)
        placement.delete()
        placement.dashboard.placements.filter(position__gt=placement.position).update(
            position=F("position") - 1
        )
        _forget(user, [placement.key])
        places.put(placement.dashboard)


def move(user: Any, instance: str, by: int) -> Placement:
    with changing(user):
        placement = Placement.objects.get(user=user, instance=instance)
        order = list(placement.dashboard.placements.exclude(pk=placement.pk))
        order.insert(min(max(placement.position + by, 0), len(order)), placement)
        for position, placed in enumerate(order):
            placed.position = position
        Placement.objects.bulk_update(order, ["position"])
    return placement


def retitle(user: Any, instance: str, title: str) -> None:
    with changing(user):
        placement = Placement.objects.get(user=user, instance=instance)
        placement.title = names.tidy(title, "widget")
        placement.save()
        places.put(placement.dashboard)
        recent.revise(user, placement.key, title=placement.title)


def shape(user: Any, instance: str, **looks: Width | int) -> None:
    with changing(user):
        if not Placement.objects.filter(user=user, instance=instance).update(**looks):
            raise Placement.DoesNotExist
