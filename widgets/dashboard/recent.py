"""What each user opened last."""

from django.db.models import Count
from django.dispatch import receiver

from widgets import notify
from widgets.notes import signals as notes
from widgets.toolkit import User, upkeep

from .models import Dashboard, Link, Placement, Visit

TOPIC = "recent"
KEPT = 50


@receiver(notes.opened)
def record(user: User, key: str, title: str, url: str, **kwargs: object) -> None:
    Visit.objects.bulk_create(
        [Visit(user=user, key=key, title=title, url=url)],
        update_conflicts=True,
        unique_fields=["user", "key"],
        update_fields=["title", "url", "at"],
    )
    notify(user.pk, TOPIC)


def opened(user: User, thing: Dashboard | Placement | Link) -> None:
    record(user, thing.key, thing.title, thing.get_absolute_url())


def revise(user: User, key: str, **fields: object) -> None:
    if Visit.objects.filter(user=user, key=key).update(**fields):
        notify(user.pk, TOPIC)


def forget(user: User, keys: list[str] | None = None) -> None:
    visits = Visit.objects.filter(user=user)
    if keys is not None:
        visits = visits.filter(key__in=keys)
    if visits.delete()[0]:
        notify(user.pk, TOPIC)


@receiver(notes.changed)
def follow_note(user: User, key: str, title: str | None, **kwargs: object) -> None:
    if title is None:
        forget(user, [key])
    else:
        revise(user, key, title=title)


@receiver(upkeep.prune)
def prune(**kwargs: object) -> None:
    for row in Visit.objects.values("user").annotate(visits=Count("id")).filter(visits__gt=KEPT):
        Visit.objects.filter(pk__in=Visit.objects.filter(user=row["user"]).values("pk")[KEPT:]).delete()
