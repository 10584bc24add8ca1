from datetime import timedelta

from django.db.models import Model, Q, QuerySet
from django.db.models.signals import pre_delete
from django.dispatch import receiver
from django.utils import timezone

from samepage_core import upkeep
from samepage_core.messaging import workers
from samepage_core.users import User

from . import inbox, tips
from .models import THREAD_ROOM, Cutoff, InboxItem, Memory, Message, Mute, Persona, Prompt, Room, Tip, Usage
from .options import options
from .replies import delivery, serving
from .roster import shipped
from .tips import rechecking

RECOVERED_AT_ONCE = 500
OUTSIDE_PATIENCE = timedelta(hours=1)
CHANGES_KEPT = timedelta(minutes=2)
USAGE_DAYS = 400
PRUNE_BATCH = 2000


@receiver(upkeep.sweep)
def sweep(**kwargs: object) -> None:
    for user_id in inbox.due().order_by("-priority").values_list("user_id", flat=True)[:RECOVERED_AT_ONCE]:
        workers.send(serving.serve_inbox, str(user_id), expires=10)
    now = timezone.now()
    for item in inbox.waiting().filter(
        persona__outside=True, answer__isnull=False, created_at__lt=now - OUTSIDE_PATIENCE
    ):
        delivery.give_up(item, "This persona's program did not answer within an hour.")
    unread = InboxItem.objects.filter(kind=InboxItem.Kind.CHANGE, persona__outside=False)
    inbox.discard(unread.filter(created_at__lt=now - CHANGES_KEPT))
    tips.end_snoozes()
    if rechecking.due().exists():
        workers.send(rechecking.recheck, expires=10)


def _delete_older(rows: QuerySet[Prompt | InboxItem | Message], days: int) -> None:
    old = rows.filter(created_at__lt=timezone.now() - timedelta(days=days))
    while ids := list(old.values_list("pk", flat=True)[:PRUNE_BATCH]):
        rows.filter(pk__in=ids).only("pk").delete()


@receiver(upkeep.prune)
def prune(**kwargs: object) -> None:
    limits = options()
    _delete_older(Prompt.objects.all(), limits.HISTORY_DAYS)
    _delete_older(InboxItem.objects.exclude(kind=InboxItem.Kind.QUESTION, failure=""), limits.HISTORY_DAYS)
    _delete_older(Message.objects.all(), limits.CHAT_DAYS)
    cutoff = timezone.now() - timedelta(days=limits.CHAT_DAYS)
    over = Q(fixed=True, changed_at__lt=timezone.now() - timedelta(days=1))
    Tip.objects.filter(over | Q(changed_at__lt=cutoff)).delete()
    idle = Room.objects.filter(Q(active_at__lt=cutoff) | Q(key__startswith=THREAD_ROOM))
    idle.filter(messages=None, guests=None, rules="", attached=[], notes_allowed=False).delete()
    Usage.objects.filter(day__lt=timezone.now().date() - timedelta(days=USAGE_DAYS)).delete()


@receiver(pre_delete, sender=Persona)
def end_questions(instance: Persona, **kwargs: object) -> None:
    """Its inbox goes with it, which would leave their answers pending for ever."""
    for item in instance.inbox.filter(answer__isnull=False):
        delivery.give_up(item, delivery.GONE)


@receiver(upkeep.exporting)
def export(user: User, **kwargs: object) -> dict[str, object]:
    owned: dict[str, QuerySet[Model]] = {
        "chat-rooms": Room.objects.filter(user=user),
        "chat-guests": Room.guests.through.objects.filter(room__user=user),
        "chat-messages": Message.objects.filter(user=user),
        "chat-prompts": Prompt.objects.filter(message__user=user),
        "chat-cutoff": Cutoff.objects.filter(user=user),
        "persona-inboxes": InboxItem.objects.filter(user=user),
        "memories": Memory.objects.filter(user=user),
        "tips": Tip.objects.filter(user=user),
        "muted-tips": Mute.objects.filter(user=user),
        "token-use": Usage.objects.filter(user=user),
    }
    return {f"{name}.json": list(rows.order_by("pk").values()) for name, rows in owned.items()}


@receiver(upkeep.warming)
def warm(**kwargs: object) -> None:
    # Left for later, two threads that each began with one of its submodules would find it half loaded.
    import pydantic_ai  # noqa: F401

    for persona in Persona.objects.filter(outside=True, account=None):
        shipped.enrol(persona)
