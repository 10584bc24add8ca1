"""Unasked help: what a tip says, and how its reader puts it away."""

from datetime import timedelta
from typing import Any

from django.db import transaction
from django.db.models import Q
from django.db.models.functions import Now
from django.utils import timezone

from uistate.notices import notify
from uistate.wording import words

from . import inbox
from .models import DEFAULT_ROOM, TOPIC, InboxItem, Message, Mute, Room, Tip

QUOTED = 3
SNOOZE = timedelta(hours=1)


def text_of(tip: Tip) -> str:
    standing = [problem for problem in tip.problems.values() if not problem["fixed"]]
    quotes = ", and ".join(f"“{problem['message'][:500]}”" for problem in standing[:QUOTED])
    more = f", and {len(standing) - QUOTED} more" if len(standing) > QUOTED else ""
    advice = dict.fromkeys(problem["advice"][:500] for problem in standing[:QUOTED])
    lead = (
        f"“{words(tip.action).capitalize()}” keeps failing in {tip.label}:"
        if tip.action
        else f"{tip.label} reports"
    )
    stop = "" if not more and quotes.endswith((".”", "!”", "?”")) else "."
    return " ".join(filter(None, [f"{lead} {quotes}{more}{stop}", *advice]))


def say(item: InboxItem, tip: Tip, text: str, source: str) -> None:
    Message.objects.create(
        user_id=item.user_id,
        room=Room.objects.get_or_create(user_id=item.user_id, key=DEFAULT_ROOM)[0],
        persona=item.persona,
        author=item.persona.name,
        tip=tip,
        text=text,
        source=source,
        widgets=[tip.instance],
    )
    notify(item.user_id, TOPIC)


@transaction.atomic
def give(item: InboxItem) -> None:
    tip = Tip.objects.select_for_update(no_key=True).filter(pk=item.tip_id or 0).first()
    if inbox.take(item) and tip:
        say(item, tip, text_of(tip), "uiState")


def dismiss(user_id: Any, tip_id: int) -> None:
    Tip.objects.filter(user_id=user_id, pk=tip_id).update(dismissed=True)
    notify(user_id, TOPIC)


def snooze(user_id: Any, tip_id: int) -> None:
    Tip.objects.filter(user_id=user_id, pk=tip_id).update(snoozed_until=timezone.now() + SNOOZE)
    notify(user_id, TOPIC)


def mute(user_id: Any, tip_id: int) -> None:
    """No more tips about this tip's type of widget."""
    tip = Tip.objects.get(user_id=user_id, pk=tip_id)
    Mute.objects.get_or_create(user_id=user_id, widget_type=tip.widget_type, defaults={"label": tip.label})
    Tip.objects.filter(user_id=user_id, widget_type=tip.widget_type).update(dismissed=True)
    notify(user_id, TOPIC)


@transaction.atomic
def end_snoozes() -> None:
    due = Tip.objects.filter(snoozed_until__lte=Now())
    for user_id in set(due.values_list("user_id", flat=True)):
        due.filter(user_id=user_id).update(snoozed_until=None)
        notify(user_id, TOPIC)


def prune(days: int) -> None:
    now = timezone.now()
    over = Q(fixed=True, changed_at__lt=now - timedelta(days=1))
    Tip.objects.filter(over | Q(changed_at__lt=now - timedelta(days=days))).delete()
