"""For the tables, tasks, API and admin behind a widget. Import it once Django's apps are loaded."""

from rag import passages
from rag.models import Passage
from samepage_core import names, upkeep
from samepage_core.admin import Ledger
from samepage_core.database.locks import lock_user
from samepage_core.database.owned import Owned
from samepage_core.database.paging import in_batches
from samepage_core.database.restorable import Restorable
from samepage_core.english import typos
from samepage_core.english.text import counted
from samepage_core.files import decoding, rereading
from samepage_core.files.downloads import zipped
from samepage_core.messaging.workers import Queue, enqueue, task
from samepage_core.schemas import Camel, Request, Text
from samepage_core.users import SignedInRequest, User, UserId
from uistate import bundle
from uistate.history import is_recording
from uistate.signals import history_erased

from .places import Place

__all__ = [
    "Camel",
    "Ledger",
    "Owned",
    "Passage",
    "Place",
    "Queue",
    "Request",
    "Restorable",
    "SignedInRequest",
    "Text",
    "User",
    "UserId",
    "bundle",
    "counted",
    "decoding",
    "enqueue",
    "history_erased",
    "in_batches",
    "is_recording",
    "lock_user",
    "names",
    "passages",
    "rereading",
    "task",
    "typos",
    "upkeep",
    "zipped",
]
