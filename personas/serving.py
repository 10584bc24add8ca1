"""A worker's handling of one inbox item."""

import logging

from django.db import InterfaceError, OperationalError

from . import delivery, inbox, keyless
from .models import InboxItem
from .turns import Turn

logger = logging.getLogger(__name__)


def serve(item: InboxItem) -> None:
    if item.attempts > inbox.MAX_ATTEMPTS:
        return delivery.give_up(item, f"The worker was interrupted {inbox.MAX_ATTEMPTS} times.")
    try:
        turn = Turn(item)
        delivery.finish(turn, keyless.reply(turn))
    except (OperationalError, InterfaceError):
        raise
    except Exception:
        logger.exception("Inbox item %s failed", item.pk)
        delivery.give_up(item, "Something went wrong on the server.")
