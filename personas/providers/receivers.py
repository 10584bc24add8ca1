from django.dispatch import receiver

from samepage_core import sealing, upkeep
from samepage_core.database.paging import in_batches
from samepage_core.messaging.workers import send
from samepage_core.users import User

from .keys import health
from .models import BuiltInChoice, Credential


@receiver(upkeep.sweep)
def sweep(**kwargs: object) -> None:
    for credential_id in health.due().values_list("pk", flat=True)[:100]:
        send(health.run_test, credential_id)


@receiver(upkeep.prune)
def reseal(**kwargs: object) -> None:
    """Move keys to the current secret key, so that the fallback can go."""
    for row in in_batches(Credential.objects.exclude(sealed__startswith=sealing.mark()).exclude(sealed="")):
        if key := row.reveal():
            Credential.objects.filter(pk=row.pk).update(sealed=sealing.seal(key))


@receiver(upkeep.exporting)
def export(user: User, **kwargs: object) -> dict[str, object]:
    fields = ("slug", "saved", "chosen", "picked_model", "result", "response_ms", "checked_at")
    return {
        "providers.json": list(Credential.objects.filter(user=user).values(*fields)),
        "built-in-answers.json": {"chosen": BuiltInChoice.objects.filter(user=user).exists()},
    }
