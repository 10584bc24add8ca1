"""Withdrawing a tip whose problem was fixed while its widget was on no open page to say so."""

import logging
from datetime import timedelta

from django.db import Error as DatabaseError
from django.db import transaction
from django.db.models import Exists, OuterRef, QuerySet
from django.utils import timezone

from samepage_core.messaging.notices import notify
from uistate.models import Tab, WidgetState
from widgets import Context
from widgets.base import registry
from widgets.engine.projection import restore
from widgets.engine.rendering import Spec, render

from .. import tips
from ..models import TOPIC, Message, Tip

EVERY = timedelta(seconds=5)
AT_ONCE = 20

logger = logging.getLogger(__name__)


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
def _present(tip: Tip) -> frozenset[str]:
    """The keys of the problems that the widget would have if it were opened now."""
    states = WidgetState.objects.filter(
        user=tip.user, widget_type=tip.widget_type, instance=tip.instance, epoch__gt=0
    )
    stored = states.latest("updated_at")
    widget = restore(registry[tip.widget_type], stored.state | stored.private)
    widget.load(Context(tip.user, tip.instance))
    keys = render(Spec(tip.widget_type, tip.instance), widget).projection.problems
    # The user did not open it, so whatever its `load` wrote must not stay.
    transaction.set_rollback(True)
    return keys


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


def recheck() -> None:
    taken = list(due().select_related("user").order_by("checked_at")[:AT_ONCE])
    Tip.objects.filter(pk__in=[tip.pk for tip in taken]).update(checked_at=timezone.now())
    for tip in taken:
        try:
            _withdraw(tip, _present(tip))
        except DatabaseError:
            raise
        except Exception as error:
            # Its tip stays. The error's text is left out, since it may quote what is private.
            logger.debug("The widget %s did not load off screen: %s", tip.widget_type, type(error).__name__)
