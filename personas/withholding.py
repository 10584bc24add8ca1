"""Keeping old messages from carrying what their user has forgotten, erased, paused or taken back.

A model rewords, so no message is judged by its words. Each user has a cutoff, and personas read nothing from
before it. The user still can.
"""

from datetime import datetime

from django.db import transaction
from django.db.models.functions import JSONObject
from django.dispatch import receiver
from django.utils import timezone

from samepage_core.messaging.notices import notify
from samepage_core.users import UserId
from uistate import history
from uistate.models import HistoryStart
from uistate.signals import access_lost, history_erased

from . import tips
from .models import TOPIC, Cutoff, InboxItem, Message, Prompt, Tip


def cutoff(user_id: UserId) -> datetime | None:
    """When the user last forgot a memory, took a note back, lost a right, or erased or resumed history."""
    moved = Cutoff.objects.filter(user_id=user_id).values_list("at", flat=True)
    started = HistoryStart.objects.filter(user_id=user_id).values_list("at", flat=True)
    return max(moved.union(started), default=None)


def covers(user_id: UserId, moment: datetime) -> bool:
    latest = cutoff(user_id)
    return latest is not None and moment <= latest


def may_keep_screen(user_id: UserId, seen_at: datetime) -> bool:
    """A copy of the screen counts as history."""
    return history.is_recording(user_id) and not covers(user_id, seen_at)


def withhold_all(user_id: UserId) -> None:
    def move_cutoff() -> None:
        Cutoff.objects.update_or_create(user_id=user_id, defaults={"at": timezone.now()})

    move_cutoff()
    # Until the commit, a new question could still be told what is being deleted.
    transaction.on_commit(move_cutoff)


@receiver(history_erased)
def erase_screens(user_id: UserId, **kwargs: object) -> None:
    """Delete the copies of past screens that are stored beside the conversation."""
    Prompt.objects.filter(message__user_id=user_id).delete()
    InboxItem.objects.filter(user_id=user_id, kind=InboxItem.Kind.CHANGE).delete()
    tips.erase_past(user_id)
    said = Message.objects.filter(user_id=user_id)
    said.exclude(work={}, values=[]).update(work={}, values=[])
    answered = said.filter(answer__status__in=[Message.Status.DONE, Message.Status.STOPPED])
    answered.update(given=JSONObject(tab="given__tab"))
    withhold_all(user_id)


@receiver(access_lost)
def withdraw_widget(user_id: UserId, widget_type: str, **kwargs: object) -> None:
    InboxItem.objects.filter(user_id=user_id, change__widgetType=widget_type).delete()
    Tip.objects.filter(user_id=user_id, widget_type=widget_type).delete()
    withhold_all(user_id)
    notify(user_id, TOPIC)
