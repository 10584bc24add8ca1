from importlib import import_module

from django.conf import settings
from django.contrib.auth import SESSION_KEY
from django.contrib.sessions.base_session import AbstractBaseSession
from django.db.models.signals import post_delete, post_save, pre_save
from django.dispatch import receiver
from django.utils import timezone

from samepage.models import Link, Token
from samepage_core import upkeep
from samepage_core.messaging import notices
from samepage_core.users import User


@receiver([post_save, post_delete], sender=settings.AUTH_USER_MODEL)
def user_changed(
    instance: User, created: bool = False, update_fields: frozenset[str] | None = None, **kwargs: object
) -> None:
    if not created and update_fields != {"last_login"}:
        notices.notify(instance.pk, notices.ACCESS)


@receiver(pre_save, sender=settings.AUTH_USER_MODEL)
def void_links(instance: User, **kwargs: object) -> None:
    """However a password is changed, no earlier link may undo that."""
    if not instance._state.adding:
        Link.objects.filter(user=instance).exclude(user__password=instance.password).delete()


@receiver(post_delete, sender=Token)
def token_revoked(instance: Token, **kwargs: object) -> None:
    notices.notify(instance.user_id, notices.ACCESS)


# `user_logged_out` comes before the session is flushed, and not at all when another user signs in over it.
@receiver(post_delete, sender="sessions.Session")
def session_ended(instance: AbstractBaseSession, **kwargs: object) -> None:
    if user_id := instance.get_decoded().get(SESSION_KEY):
        notices.notify(user_id, notices.ACCESS)


@receiver(upkeep.exporting)
def export_account(user: User, **kwargs: object) -> dict[str, object]:
    profile = ["email", "first_name", "last_name", "date_joined", "last_login"]
    return {
        "account.json": {
            "username": user.get_username(),
            **{name: getattr(user, name) for name in profile if hasattr(user, name)},
            "tokens": list(Token.objects.filter(user=user).values("name", "created", "last_used")),
        }
    }


@receiver(upkeep.prune)
def forget_expired(**kwargs: object) -> None:
    Link.objects.filter(expires__lt=timezone.now()).delete()
    import_module(settings.SESSION_ENGINE).SessionStore.clear_expired()
