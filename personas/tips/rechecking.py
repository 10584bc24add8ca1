"""Withdrawing a tip whose problem was fixed while its widget was on no open page to say so."""

from datetime import timedelta

from django.db import transaction
from django.db.models import Exists, OuterRef, QuerySet
from django.utils import timezone

from samepage_core.messaging.workers import Queue, task
from uistate.models import Tab, WidgetState
from widgets.base import registry
from widgets.engine import offscreen

from .. import tips
from ..models import Tip

EVERY = timedelta(seconds=5)
AT_ONCE = 20


def due() -> QuerySet[Tip]:
    """Standing tips of users who are here, about a widget that reads tables and has left the screen."""
    states = WidgetState.objects.filter(
        user=OuterRef("user"), widget_type=OuterRef("widget_type"), instance=OuterRef("instance"), epoch__gt=0
    )
    return Tip.objects.filter(
        Exists(Tab.objects.live().filter(user=OuterRef("user"))),
        Exists(states),
        ~Exists(states.live()),
        widget_type__in=[kind for kind, widget_class in registry.items() if widget_class.declared.loads],
        fixed=False,
        dismissed=False,
        action="",
        checked_at__lt=timezone.now() - EVERY,
    )


@transaction.atomic
def _withdraw(tip: Tip, present: frozenset[str]) -> None:
    unchanged = Tip.objects.select_for_update(no_key=True).filter(pk=tip.pk, changed_at=tip.changed_at)
    if locked := unchanged.first():
        unseen = {key: p for key, p in locked.problems.items() if not (key in present or p["shown_by"])}
        fixed = {key: problem | {"fixed": True} for key, problem in unseen.items()}
        tips.restate(locked, locked.problems | fixed, timezone.now())


@task(Queue.REPLIES)
def recheck() -> None:
    taken = list(due().order_by("checked_at")[:AT_ONCE])
    Tip.objects.filter(pk__in=[tip.pk for tip in taken]).update(checked_at=timezone.now())
    for tip in taken:
        states = WidgetState.objects.filter(
            user_id=tip.user_id, widget_type=tip.widget_type, instance=tip.instance, epoch__gt=0
        )
        stored = states.order_by("updated_at").last()
        if stored and (rendering := offscreen.rendered(stored)):
            _withdraw(tip, rendering.projection.problems)
