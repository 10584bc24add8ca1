"""A key's status: tests that are due, what tests and real calls find, and when it becomes the saved one."""

import random
from datetime import timedelta
from importlib import import_module

from django.db import transaction
from django.db.models import F, QuerySet
from django.utils import timezone

from samepage_core.database.locks import lock_user
from samepage_core.messaging import loops
from samepage_core.messaging.notices import notify
from samepage_core.messaging.workers import Queue, task
from samepage_core.users import UserId

from .. import consent
from ..calls.outcomes import Outcome
from ..models import BuiltInChoice, Credential
from ..options import options
from .probe import Result, probe

TOPIC = "providers"
MAX_ATTEMPTS = 4
BACKOFF_SECONDS = 60
MAX_WAIT_SECONDS = 3600


def due() -> QuerySet[Credential]:
    return Credential.objects.filter(due_at__lte=timezone.now())


@task(Queue.REPLIES)
def run_test(credential_id: int) -> None:
    # Claimed by putting the due time off: if this worker dies, the test falls due again.
    lease = timezone.now() + timedelta(seconds=options().KEY_TEST_SECONDS + 20)
    if not due().filter(pk=credential_id).update(due_at=lease, attempts=F("attempts") + 1):
        return
    claimed = Credential.objects.filter(pk=credential_id, due_at=lease)
    if not (credential := claimed.first()):
        return
    if not consent.allows(credential.user_id, consent.KeyTest(credential_id)):
        claimed.update(due_at=None)
        return
    if credential.attempts > MAX_ATTEMPTS:
        result = Result(Outcome.TIMED_OUT)
    elif (key := credential.reveal()) is None:
        result = Result(Outcome.UNREADABLE)
    else:
        result = loops.run(probe(credential.provider, key))
    changes = _changes(result.outcome, result.retry_after, credential.attempts)
    listed = result.models or credential.listed_models
    with transaction.atomic():
        lock_user(credential.user_id)
        replacement = claimed.filter(replacing=True).first()
        if claimed.update(**changes, response_ms=result.response_ms, listed_models=listed):
            if replacement and not result.outcome.failed:
                promote(replacement)
            notify(credential.user_id, TOPIC)
    if not result.outcome.failed:
        # Now, so that the first answer does not wait for the provider's SDK to load.
        import_module(f"pydantic_ai.models.{credential.provider.protocol}")


def record(user_id: UserId, credential_id: int, outcome: Outcome, retry_after: float | None = None) -> None:
    """Take a real call's word, unless a test is under way. A key that was replaced meanwhile has no row."""
    rows = Credential.objects.filter(user_id=user_id, pk=credential_id, testing=False)
    changes = _changes(outcome, retry_after, 0) | ({"response_ms": None} if outcome.failed else {})
    if outcome.status and rows.exclude(result=outcome.name).update(**changes, attempts=0):
        notify(user_id, TOPIC)


def _changes(outcome: Outcome, retry_after: float | None, attempts: int) -> dict[str, object]:
    now = timezone.now()
    due_at = None
    if outcome is Outcome.RATE_LIMITED and attempts < MAX_ATTEMPTS:
        wait = retry_after or BACKOFF_SECONDS * 2 ** max(attempts - 1, 0) * random.uniform(1, 1.25)
        due_at = now + timedelta(seconds=min(wait, MAX_WAIT_SECONDS))
    return {"result": outcome.name, "checked_at": now, "testing": False, "due_at": due_at}


def promote(new: Credential) -> None:
    """The personas start to use a first key, or one that follows a key that no longer works.

    Not if the user chose built-in answers. The caller holds the user's lock.
    """
    mine = Credential.objects.filter(user_id=new.user_id)
    saved = list(mine.filter(saved=True))
    old = next((row for row in saved if row.slug == new.slug), None)
    first = not saved and not BuiltInChoice.objects.filter(user_id=new.user_id).exists()
    chosen = first or any(row.chosen and (row is old or row.outcome.lasting) for row in saved)
    mine.filter(slug=new.slug, saved=True).delete()
    if chosen:
        mine.update(chosen=False)
    picked = old.picked_model if old else ""
    mine.filter(pk=new.pk).update(saved=True, replacing=False, chosen=chosen, picked_model=picked)
