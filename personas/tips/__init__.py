"""Unasked help: what a tip says, and how its reader puts it away."""

from datetime import datetime, timedelta

from django.db import transaction
from django.db.models.functions import Now
from django.utils import timezone

from samepage_core.messaging.notices import notify
from samepage_core.users import UserId
from uistate import history
from uistate.wording import words

from .. import inbox, roster
from ..models import DEFAULT_ROOM, TOPIC, InboxItem, Message, Mute, Persona, Room, Tip
from . import forms

QUOTED = 3
SNOOZE = timedelta(hours=1)


def text_of(tip: Tip) -> str:
    if tip.action:
        # Not why: a refusal may quote what is private.
        return f"“{words(tip.action).capitalize()}” keeps failing in {tip.label}."
    standing = [problem for problem in tip.problems.values() if not problem["fixed"]]
    quotes = ", and ".join(f"“{problem['message'][:500]}”" for problem in standing[:QUOTED])
    more = f", and {len(standing) - QUOTED} more" if len(standing) > QUOTED else ""
    advice = dict.fromkeys(problem["advice"][:500] for problem in standing[:QUOTED])
    stop = "" if not more and quotes.endswith((".”", "!”", "?”")) else "."
    return " ".join(filter(None, [f"{tip.label} reports {quotes}{more}{stop}", *advice]))


def _told(tip: Tip) -> str:
    return forms.text_of(tip) or text_of(tip)


def restate(tip: Tip, problems: dict[str, dict[str, object]], at: datetime) -> None:
    """Store what has become of its problems, and reword or withdraw what was said of them."""
    fixed = all(problem["fixed"] for problem in problems.values())
    if (problems, fixed) == (tip.problems, tip.fixed):
        return
    before = (tip.fixed, text_of(tip))
    tip.problems, tip.fixed, tip.changed_at = problems, fixed, at
    Tip.objects.filter(pk=tip.pk).update(problems=problems, fixed=fixed, changed_at=at, failures=tip.failures)
    if before != (fixed, text_of(tip)):
        if not fixed:
            tip.messages.filter(source="uiState").update(text=_told(tip))
        notify(tip.user_id, TOPIC)


def post(tip: Tip, persona: Persona, text: str, source: str) -> None:
    """At the end of the conversation, where it is seen, and in place of the persona's earlier word on it."""
    if Mute.objects.filter(user_id=tip.user_id, widget_type=tip.widget_type).exists():
        return
    tip.messages.filter(persona=persona).delete()
    Message.objects.create(
        user_id=tip.user_id,
        room=Room.objects.get_or_create(user_id=tip.user_id, key=DEFAULT_ROOM)[0],
        persona=persona,
        author=persona.name,
        outside=persona.outside,
        tip=tip,
        text=text,
        source=source,
        widgets=[tip.instance],
    )
    notify(tip.user_id, TOPIC)


@transaction.atomic
def give(item: InboxItem) -> None:
    tip = Tip.objects.select_for_update(no_key=True).filter(pk=item.tip_id or 0).first()
    if inbox.take(item) and tip and not forms.is_told_already(tip):
        post(tip, item.persona, _told(tip), "uiState")


def dismiss(user_id: UserId, tip_id: int) -> None:
    Tip.objects.filter(user_id=user_id, pk=tip_id).update(dismissed=True)
    notify(user_id, TOPIC)


def snooze(user_id: UserId, tip_id: int) -> None:
    Tip.objects.filter(user_id=user_id, pk=tip_id).update(snoozed_until=timezone.now() + SNOOZE)
    notify(user_id, TOPIC)


def mute(user_id: UserId, tip_id: int) -> None:
    """No more tips about this tip's type of widget."""
    tip = Tip.objects.get(user_id=user_id, pk=tip_id)
    Mute.objects.get_or_create(user_id=user_id, widget_type=tip.widget_type, defaults={"label": tip.label})
    Message.objects.filter(user_id=user_id, tip__widget_type=tip.widget_type).delete()
    notify(user_id, TOPIC)


@transaction.atomic
def unmute(user_id: UserId, mute_id: int) -> None:
    """Tips come for the problems that stand, whether they began before the mute or during it."""
    if not (muted := Mute.objects.select_for_update().filter(user_id=user_id, pk=mute_id).first()):
        return
    muted.delete()
    own = [persona for persona in roster.enabled() if not persona.outside]
    standing = Tip.objects.filter(
        user_id=user_id, widget_type=muted.widget_type, fixed=False, dismissed=False
    )
    if watcher := roster.watcher(own, muted.widget_type):
        for tip in standing.order_by("id"):
            post(tip, watcher, _told(tip), "uiState")
    notify(user_id, TOPIC)


@transaction.atomic
def end_snoozes() -> None:
    for tip in Tip.objects.filter(snoozed_until__lte=Now()).select_for_update(no_key=True, skip_locked=True):
        tip.snoozed_until = None
        tip.save(update_fields=["snoozed_until"])
        for message in tip.messages.order_by("id"):
            # A new id moves it to the end. Its time and audience, which say who may read it, stay.
            message.delete()
            message.save()
        notify(tip.user_id, TOPIC)


@transaction.atomic
def erase_past(user_id: UserId) -> None:
    """Keep only the problems that stand, without the screens on which they came up."""
    # A drain that has read a tip would write its fixed problems back.
    history.wait_for_recorders(user_id)
    own = Tip.objects.filter(user_id=user_id)
    own.filter(fixed=True).delete()
    for tip in own.select_for_update(no_key=True):
        tip.problems = {key: problem for key, problem in tip.problems.items() if not problem["fixed"]}
        tip.save(update_fields=["problems"])
        for item in InboxItem.objects.filter(user_id=user_id, tip=tip):
            standing = [problem for problem in item.change["problems"] if problem["key"] in tip.problems]
            change = item.change | {"summary": "", "problems": standing}
            InboxItem.objects.filter(pk=item.pk).update(change=change)
