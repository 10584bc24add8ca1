from datetime import timedelta
from typing import Any

from django.db.models import QuerySet
from django.dispatch import receiver
from django.utils import timezone

from uistate import signals, workers
from uistate.conf import options
from uistate.workers import Queue, awaitable_task, task

from . import asking, delivery, inbox, rechecking, serving, shipped, tips
from .keyless import intents
from .models import THREAD_ROOM, InboxItem, Memory, Message, Mute, Persona, Prompt, Room, Tip, Usage

RECOVERED_AT_ONCE = 500
OUTSIDE_PATIENCE = timedelta(hours=1)
CHANGES_KEPT = timedelta(minutes=2)
USAGE_DAYS = 400
PRUNE_BATCH = 2000


@task(Queue.REPLIES)
def serve_inbox(user_id: Any) -> None:
    """One task for each item, but each takes whichever is most urgent by then."""
    if item := inbox.claim(inbox.due().filter(user_id=user_id)):
        serving.serve(item)


@awaitable_task(Queue.REPLIES)
def ask_and_serve(user_id: Any, author: str, text: str, given: Any, room: str, handle: str) -> dict[str, Any]:
    """Store and answer in one trip to the worker. A model's answer is still pending afterwards."""
    posed = asking.pose(user_id, author, text, asking.Given.model_validate(given), room, handle)
    if item := inbox.claim(inbox.due().filter(pk=posed.pk)):
        serving.serve(item)
    else:
        asking.wake(posed.persona, user_id)
    fields = ("id", "status", "author", "text", "source", "error", "widgets", "links", "proposals")
    return dict(Message.objects.values(*fields).get(pk=posed.answer_id or 0))


@task(Queue.REPLIES)
def recheck_tips() -> None:
    rechecking.recheck()


@receiver(signals.sweep)
def sweep(**kwargs: Any) -> None:
    for user_id in inbox.due().order_by("-priority").values_list("user_id", flat=True)[:RECOVERED_AT_ONCE]:
        workers.send(serve_inbox, str(user_id), expires=10)
    now = timezone.now()
    for item in inbox.waiting().filter(
        persona__outside=True, answer__isnull=False, created_at__lt=now - OUTSIDE_PATIENCE
    ):
        delivery.give_up(item, "This persona's program did not answer within an hour.")
    unread = InboxItem.objects.filter(kind=InboxItem.Kind.CHANGE, persona__outside=False)
    inbox.discard(unread.filter(created_at__lt=now - CHANGES_KEPT))
    tips.end_snoozes()
    if rechecking.due().exists():
        workers.send(recheck_tips, expires=10)


def _delete_older(rows: QuerySet[Any], days: int) -> None:
    old = rows.filter(created_at__lt=timezone.now() - timedelta(days=days))
    while ids := list(old.values_list("pk", flat=True)[:PRUNE_BATCH]):
        rows.filter(pk__in=ids).only("pk").delete()


@receiver(signals.prune)
def prune(**kwargs: Any) -> None:
    limits = options()
    _delete_older(Prompt.objects.all(), limits.HISTORY_DAYS)
    _delete_older(InboxItem.objects.exclude(kind=InboxItem.Kind.QUESTION, failure=""), limits.HISTORY_DAYS)
    _delete_older(Message.objects.all(), limits.CHAT_DAYS)
    Room.objects.filter(key__startswith=THREAD_ROOM, messages=None).delete()
    tips.prune(limits.CHAT_DAYS)
    idle = Room.objects.filter(active_at__lt=timezone.now() - timedelta(days=limits.CHAT_DAYS))
    idle.filter(messages=None, guests=None, rules="", attached=[], notes_allowed=False).delete()
    Usage.objects.filter(day__lt=timezone.now().date() - timedelta(days=USAGE_DAYS)).delete()


@receiver(signals.history_erased)
def forget_past_screens(user_id: Any, **kwargs: Any) -> None:
    Prompt.objects.filter(message__user_id=user_id).delete()
    InboxItem.objects.filter(user_id=user_id, kind=InboxItem.Kind.CHANGE).delete()


@receiver(signals.exporting)
def export(user: Any, **kwargs: Any) -> dict[str, Any]:
    owned: dict[str, QuerySet[Any]] = {
        "chat-rooms": Room.objects.filter(user=user),
        "chat-messages": Message.objects.filter(user=user),
        "chat-prompts": Prompt.objects.filter(message__user=user),
        "memories": Memory.objects.filter(user=user),
        "tips": Tip.objects.filter(user=user),
        "muted-tips": Mute.objects.filter(user=user),
        "token-use": Usage.objects.filter(user=user),
    }
    return {f"{name}.json": list(rows.order_by("pk").values()) for name, rows in owned.items()}


@receiver(signals.warming)
def warm(**kwargs: Any) -> None:
    # Left for later, two threads that each began with one of its submodules would find it half loaded.
    import pydantic_ai  # noqa: F401

    intents.warm()
    # Not while migrating, which would put these users into a host's test database.
    for persona in Persona.objects.filter(account=None):
        shipped.enrol(persona)
