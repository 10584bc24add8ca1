"""The model that a user's personas answer with. For workers: it loads the providers' SDKs on first use."""

from dataclasses import dataclass, field
from functools import partial
from typing import TYPE_CHECKING

from samepage_core.database.threads import in_thread
from samepage_core.users import UserId

from . import consent
from .calls import failures
from .calls.outcomes import Outcome
from .keys import health
from .models import Credential
from .table import PROVIDERS

if TYPE_CHECKING:
    from pydantic_ai.models import Model


@dataclass(frozen=True)
class Chosen:
    model: "Model" = field(repr=False)
    provider: str
    name: str
    credential_id: int


async def _check_consent(user_id: UserId, call: consent.ToModel, request: object) -> None:
    if not await in_thread(consent.allows, user_id, call):
        raise failures.Withdrawn


def language_model(user_id: UserId, override: str = "") -> Chosen | None:
    """None with built-in answers, or with no usable key.

    `override` is "provider:model", and counts only if the user chose that provider. The model asks for
    consent before each request, so one that is kept cannot outlast the user's choice.
    """
    credential = Credential.objects.filter(user_id=user_id, chosen=True).first()
    if credential is None or not credential.usable:
        return None
    if (key := credential.reveal()) is None:
        health.record(user_id, credential.pk, Outcome.UNREADABLE)
        return None
    slug, _, name = (part.strip() for part in override.partition(":"))
    if not name or slug.lower() != credential.slug or credential.provider.passes_on(name):
        name = credential.model
    if not name:
        return None
    from .clients import connect

    check = partial(_check_consent, user_id, consent.ToModel(credential.pk, credential.picked_model))
    return Chosen(connect(credential.provider, key, name, check), credential.slug, name, credential.pk)


def report(user_id: UserId, chosen: Chosen, error: BaseException | None) -> str:
    """Let a real call update the key's status. Returns what to tell the user: nothing after a success."""
    provider = PROVIDERS[chosen.provider]
    outcome = Outcome.ANSWERED if error is None else failures.of_error(provider, error)
    health.record(user_id, chosen.credential_id, outcome, getattr(error, "retry_after", None))
    return outcome.complaint(chosen.provider)
