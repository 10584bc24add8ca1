"""What each user opened last. It is paused and erased with their history, which it would otherwise refill."""

from django.db import transaction
from django.db.models import Count
from django.dispatch import receiver
from django.utils import timezone

from widgets import notify
from widgets.notes import signals as notes
from widgets.toolkit import User, UserId, history_erased, is_recording, upkeep

from .models import Dashboard, Link, Placement, Visit

TOPIC = "recent"
KEPT = 50


@receiver(notes.opened)
@transaction.atomic
def record(user: User, key: str, title: str, url: str, **kwargs: object) -> None:
    if not is_recording(user.pk):
        return
    Visit.objects.bulk_create(
        [Visit(user=user, key=key, title=title, url=url)],
        update_conflicts=True,
        unique_fields=["user", "key"],
        update_fields=["title", "url", "at"],
    )
    notify(user.pk, TOPIC)


def opened(user: User, thing: Dashboard | Placement | Link) -> None:
    record(user, thing.key, thing.title, thing.get_absolute_url())


@transaction.atomic
def reopened(user: User, key: str) -> None:
    if is_recording(user.pk):
        revise(user, key, at=timezone.now())


def revise(user: User, key: str, **fields: object) -> None:
    if Visit.objects.filter(user=user, key=key).update(**fields):
        notify(user.pk, TOPIC)


def forget(user: User, keys: list[str]) -> None:
    if Visit.objects.filter(user=user, key__in=keys).delete()[0]:
        notify(user.pk, TOPIC)


@receiver(notes.changed)
def follow_note(user: User, key: str, title: str | None, **kwargs: object) -> None:
    if title is None:
        forget(user, [key])
    else:
        revise(user, key, title=title)


@receiver(history_erased)
def clear(user_id: UserId, **kwargs: object) -> None:
    Visit.objects.filter(user_id=user_id).delete()
    notify(user_id, TOPIC)


@receiver(upkeep.prune)
def prune(**kwargs: object) -> None:
    for row in Visit.objects.values("user").annotate(visits=Count("id")).filter(visits__gt=KEPT):
        Visit.objects.filter(pk__in=Visit.objects.filter(user=row["user"]).values("pk")[KEPT:]).delete()
