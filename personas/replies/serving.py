"""A worker's handling of one inbox item."""

import logging

from django.db import InterfaceError, OperationalError

from samepage_core.messaging import loops
from samepage_core.messaging.workers import Queue, task

from .. import inbox, keyless, memories, tips
from ..models import InboxItem
from ..providers import choice
from ..turns import Turn
from . import briefing, delivery

logger = logging.getLogger(__name__)


@task(Queue.REPLIES)
def serve_inbox(user_id: str) -> None:
    """One task for each item, but each takes whichever is most urgent by then."""
    if item := inbox.claim(inbox.due().filter(user_id=user_id)):
        serve(item)


def serve(item: InboxItem) -> None:
    if item.outside:
        return delivery.give_up(item, delivery.GONE)
    if item.attempts > inbox.MAX_ATTEMPTS:
        return delivery.give_up(item, f"The worker was interrupted {inbox.MAX_ATTEMPTS} times.")
    try:
        with inbox.kept(item):
            if item.answer:
                _answer(Turn(item))
            else:
                tips.give(item)
    except (OperationalError, InterfaceError):
        # The item is due again when its lease ends.
        raise
    except Exception:
        logger.exception("Inbox item %s failed", item.pk)
        delivery.give_up(item, delivery.FAULT)


def _answer(turn: Turn) -> None:
    reply = memories.obey(turn)
    if not reply and (chosen := choice.language_model(turn.user_id, turn.persona.model)):
        # Imported late, because pydantic-ai is slow to load and the web process has no use for it.
        from .generation import Generation

        loops.start(Generation(turn, chosen).run())
        return
    delivery.record(turn, briefing.prompt_of(turn, briefing.lines_for(turn)))
    delivery.finish(turn, reply or keyless.reply(turn))
