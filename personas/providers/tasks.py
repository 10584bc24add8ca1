from typing import Any

from django.dispatch import receiver

from uistate import signals
from uistate.paging import in_batches
from uistate.workers import send

from . import health, sealing
from .models import Credential


@receiver(signals.sweep)
def sweep(**kwargs: Any) -> None:
    for credential_id in health.due().values_list("pk", flat=True)[:100]:
        send(health.run_test, credential_id)


@receiver(signals.prune)
def reseal(**kwargs: Any) -> None:
    """Move keys to the current secret key, so that the fallback can go."""
    for row in in_batches(Credential.objects.exclude(sealed__startswith=sealing.mark()).exclude(sealed="")):
        if key := row.reveal():
            Credential.objects.filter(pk=row.pk).update(sealed=sealing.seal(key))


@receiver(signals.exporting)
def export(user: Any, **kwargs: Any) -> dict[str, Any]:
    fields = ("slug", "saved", "chosen", "picked_model", "result", "response_ms", "checked_at")
    return {"providers.json": list(Credential.objects.filter(user=user).values(*fields))}
