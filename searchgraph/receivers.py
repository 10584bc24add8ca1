from datetime import timedelta
from functools import partial

from django.db import transaction
from django.db.models.signals import pre_delete
from django.dispatch import receiver
from django.utils import timezone

from rag import embeddings, passages
from samepage_core import upkeep
from samepage_core.database.paging import in_batches
from samepage_core.messaging import workers
from samepage_core.users import User, UserId
from uistate.signals import history_erased

from . import personal, reembedding, runs
from .catalog import uploads, vectors
from .models import PRIVATE, Click, Collection, Import, Run
from .options import options
from .profiles import STARTER

RESEND_SECONDS = 5
IMPORT_DAYS = 90


@receiver(upkeep.warming)
def warm_up(**kwargs: object) -> None:
    from . import graph

    graph.compiled()
    uploads.offer_starter()
    for job in (uploads.work_off, runs.warm, reembedding.catch_up):
        workers.send(job)


@receiver(upkeep.sweep)
def sweep(**kwargs: object) -> None:
    now = timezone.now()
    patience = timedelta(seconds=3 * options().WORKER_TIMEOUT_SECONDS)
    late = Run.objects.filter(waiting=True, created_at__lt=now - timedelta(seconds=RESEND_SECONDS))
    for run in late:
        if run.created_at > now - patience:
            workers.send(runs.finish, str(run.pk))
        else:
            runs.close(run, refusal="The search did not finish. Try again.")
    if uploads.unfinished.exists():
        workers.send(uploads.work_off, expires=RESEND_SECONDS)


@receiver(upkeep.prune)
def prune(**kwargs: object) -> None:
    runs.prune()
    old = Import.objects.filter(created_at__lt=timezone.now() - timedelta(days=IMPORT_DAYS))
    old.exclude(collection=STARTER).delete()


@receiver(passages.removed)
def forget_found(source: str, user_ids: set[UserId], **kwargs: object) -> None:
    if source in PRIVATE:
        runs.forget(user_ids, source)
        # A search that starts before the commit still reads the passages.
        transaction.on_commit(partial(runs.forget, user_ids, source))


@receiver(history_erased)
def forget_searches(user_id: UserId, **kwargs: object) -> None:
    personal.forget_searches(user_id)


@receiver(upkeep.exporting)
def export(user: User, **kwargs: object) -> dict[str, object]:
    stored = (run.state for run in in_batches(Run.objects.filter(user=user).order_by("created_at")))
    clicks = Click.objects.filter(user=user).values("record__collection__name", "record__key", "at")
    return {
        "searches.json": [state.model_dump() for state in stored if state],
        "search-clicks.json": list(clicks),
        "search-preferences.json": personal.preferences(user.pk).model_dump(),
    }


@receiver(pre_delete, sender=Collection)
def drop_indexes(instance: Collection, **kwargs: object) -> None:
    # Afterwards, because dropping an index stops every search until its transaction ends.
    transaction.on_commit(partial(vectors.drop_indexes, [instance.pk], embeddings.indexed_models()))
