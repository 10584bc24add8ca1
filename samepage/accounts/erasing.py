"""Deleting a user whose tabs and tasks are still writing, by whatever code it is done."""

from django.conf import settings
from django.db import OperationalError, models, transaction
from django.db.models.signals import pre_delete
from django.dispatch import receiver
from psycopg.errors import DeadlockDetected

from samepage.settings import APPS
from samepage_core.models import Notice
from samepage_core.users import User

from . import stranded_games

ATTEMPTS = 10


def owned(user: User) -> list[models.QuerySet[models.Model]]:
    return [
        relation.related_model._base_manager.filter(**{relation.field.name: user})
        for relation in user._meta.get_fields(include_hidden=True)
        if isinstance(relation, models.ManyToOneRel)
        and relation.on_delete is models.CASCADE
        and relation.related_model.__module__.split(".")[0] in APPS
    ]


@transaction.atomic
def _erase(user: User) -> None:
    # While a row is locked, no row that refers to it can be committed.
    for rows in [type(user)._base_manager.filter(pk=user.pk), *owned(user)]:
        list(rows.select_for_update().values_list("pk"))
    for rows in owned(user):
        rows.delete()
    stranded_games.erase(user)
    Notice.objects.filter(user=user).delete()


@receiver(pre_delete, sender=settings.AUTH_USER_MODEL)
def erase_rows(instance: User, **kwargs: object) -> None:
    """Django lists a user's rows first and deletes them later. One added between would fail the commit."""
    for attempts_left in reversed(range(ATTEMPTS)):
        try:
            return _erase(instance)
        except OperationalError as error:
            if not (attempts_left and isinstance(error.__cause__, DeadlockDetected)):
                raise
