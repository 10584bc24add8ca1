from typing import Any

from django.dispatch import receiver

from uistate import signals, workers
from uistate.workers import Queue, awaitable_task, task

from . import asking, inbox, serving, shipped
from .models import Message, Persona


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
    return dict(Message.objects.filter(question=posed.answer and posed.answer.question).values(*fields).get())


@receiver(signals.sweep)
def sweep(**kwargs: Any) -> None:
    for user_id in inbox.due().values_list("user_id", flat=True)[:500]:
        workers.send(serve_inbox, str(user_id), expires=10)


@receiver(signals.warming)
def warm(**kwargs: Any) -> None:
    # Not while migrating, which would put these users into a host's test database.
    for persona in Persona.objects.filter(account=None):
        shipped.enrol(persona)
