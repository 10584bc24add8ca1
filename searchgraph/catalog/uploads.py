"""Imports that a worker does: files from the admin, and the starter catalog."""

import logging
from pathlib import Path

from django.db import transaction
from django.db.models import F

from samepage_core.database import locks
from samepage_core.errors import Refused
from samepage_core.messaging import workers

from ..models import Collection, Import
from ..options import options
from ..profiles import STARTER
from . import files
from .importing import import_file

logger = logging.getLogger(__name__)

MAX_ATTEMPTS = 3
STARTER_FILE = Path(__file__).with_name("starter.csv")
STARTER_NOTE = "A model-written sample of well-known tools. Prices are indicative and unchecked."

unfinished = Import.objects.filter(status__in=[Import.Status.WAITING, Import.Status.RUNNING])


def offer_starter() -> None:
    """Once only: its import's row stays, so a starter catalog that was deleted does not come back."""
    if options().SAMPLE_CONTENT and not Import.objects.filter(collection=STARTER).exists():
        with transaction.atomic():
            # Listed at once, though empty, so that the first dashboard can already choose it.
            _, new = Collection.objects.get_or_create(name=STARTER, defaults={"description": STARTER_NOTE})
            if new:
                content = STARTER_FILE.read_bytes()
                Import.objects.create(collection=STARTER, file_name=STARTER_FILE.name, content=content)


def _do_next() -> None:
    if not (job := unfinished.order_by("pk").first()):
        return
    row = Import.objects.filter(pk=job.pk)
    row.update(status=Import.Status.RUNNING, attempts=F("attempts") + 1)
    status, kept = Import.Status.FAILED, b""
    try:
        if job.attempts >= MAX_ATTEMPTS:
            raise Refused("The worker stopped during every attempt.")
        content = bytes(job.content)
        # Kept so that another encoding can be chosen without sending the file again.
        if files.reading(job.file_name, content):
            kept = content
        imported = import_file(
            job.collection,
            job.file_name,
            content,
            encoding=job.encoding,
            replace=job.replace,
            description=job.description,
            progress=lambda done, total: row.update(done=done, total=total),
        )
        status, outcome = Import.Status.DONE, str(imported)
    except Refused as refusal:
        outcome = str(refusal)
    except Exception:
        logger.exception("A catalog import failed")
        outcome = "The import failed, and the catalog is unchanged. The worker's log has the cause."
    row.update(status=status, outcome=outcome, content=kept)


@workers.task(workers.Queue.BULK)
def work_off() -> None:
    """One at a time. An import that is running while the lock is free has lost its worker."""
    locks.work_off("catalog.uploads", unfinished, _do_next)
