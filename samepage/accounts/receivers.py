from importlib import import_module
from typing import Any

from django.conf import settings
from django.dispatch import receiver
from django.utils import timezone

from samepage.models import Link, Token
from uistate import signals


@receiver(signals.exporting)
def export_account(user: Any, **kwargs: Any) -> dict[str, Any]:
    profile = ["email", "first_name", "last_name", "date_joined", "last_login"]
    return {
        "account.json": {
            "username": user.get_username(),
            **{name: getattr(user, name) for name in profile if hasattr(user, name)},
            "tokens": list(Token.objects.filter(user=user).values("name", "created", "last_used")),
        }
    }


@receiver(signals.prune)
def forget_expired(**kwargs: Any) -> None:
    Link.objects.filter(expires__lt=timezone.now()).delete()
    import_module(settings.SESSION_ENGINE).SessionStore.clear_expired()
