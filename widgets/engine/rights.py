"""Noticing that users' groups or permissions have changed, so that their widgets load again."""

from functools import partial

from django.contrib.auth import get_user_model
from django.contrib.auth.models import Group, Permission, PermissionsMixin
from django.db import transaction
from django.db.models import Model, Q
from django.db.models.signals import m2m_changed, pre_delete

from samepage_core.messaging import notices
from samepage_core.users import UserId
from uistate.models import Tab


def _notify(user_ids: set[UserId]) -> None:
    """Only those with an open tab, because a group may hold every user. Any other tab loads as it mounts."""
    for user_id in set(Tab.objects.live().values_list("user_id", flat=True)) & user_ids:
        notices.notify(user_id, notices.ACCESS)


def _users(matching: Q) -> set[UserId]:
    return set(get_user_model()._default_manager.filter(matching).values_list("pk", flat=True))


def _holders(instance: Model) -> set[UserId]:
    if isinstance(instance, Group):
        return _users(Q(groups=instance))
    if isinstance(instance, Permission):
        return _users(Q(user_permissions=instance)) | _users(Q(groups__permissions=instance))
    return {instance.pk}


def _regranted(
    instance: Model, action: str, model: type, pk_set: set[UserId] | None, **kwargs: object
) -> None:
    # A removal is heard beforehand, while the holders can still be found.
    if action in ("post_add", "pre_remove", "pre_clear"):
        named = pk_set if model is get_user_model() else None
        transaction.on_commit(partial(_notify, _holders(instance) if named is None else named))


def _deleted(instance: Model, **kwargs: object) -> None:
    transaction.on_commit(partial(_notify, _holders(instance)))


def watch() -> None:
    """A change to the user's own row is announced along with those that end a session."""
    users = get_user_model()
    if not issubclass(users, PermissionsMixin):
        return
    for grants in (users.groups.through, users.user_permissions.through, Group.permissions.through):
        m2m_changed.connect(_regranted, grants)
    pre_delete.connect(_deleted, Group)
    pre_delete.connect(_deleted, Permission)
