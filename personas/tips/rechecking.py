"""Withdrawing a tip whose problem was fixed while its widget was on no open page to say so."""

from datetime import timedelta

from django.db import transaction
from django.db.models import Exists, OuterRef, QuerySet
from django.utils import timezone

from samepage_core.messaging.notices import notify
from samepage_core.messaging.workers import Queue, task
from uistate.models import Tab, WidgetState
from widgets.base import registry
from widgets.engine import offscreen

from .. import tips
from ..models import TOPIC, Message, Tip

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
    gone = [p for key, p in tip.problems.items() if not (key in present or p["fixed"] or p["shown_by"])]
    for problem in gone:
        problem["fixed"] = True
    fixed = all(problem["fixed"] for problem in tip.problems.values())
    unchanged = Tip.objects.filter(pk=tip.pk, changed_at=tip.changed_at)
    if gone and unchanged.update(problems=tip.problems, fixed=fixed, changed_at=timezone.now()):
        if not fixed:
            Message.objects.filter(tip=tip, source="uiState").update(text=tips.text_of(tip))
        notify(tip.user_id, TOPIC)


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
