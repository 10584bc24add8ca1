"""The model that a user's personas answer with. For workers: it loads the providers' SDKs on first use."""

from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

from . import failures, health
from .models import Credential
from .outcomes import Outcome
from .table import PROVIDERS

if TYPE_CHECKING:
    from pydantic_ai.models import Model


@dataclass(frozen=True)
class Chosen:
    """Run it inside `async with chosen.model` or `async with agent`, which closes its connections."""

    model: "Model" = field(repr=False)
    provider: str
    name: str
    credential_id: int


def language_model(user_id: Any, override: str = "") -> Chosen | None:
    """None if there is no usable key. `override` is "provider:model", and needs a key for that provider."""
    slug, _, name = (part.strip() for part in override.partition(":"))
    saved = Credential.objects.filter(user_id=user_id, saved=True)
    usable = [row for row in saved if row.usable]
    candidates = [(row, name or row.model) for row in usable if row.slug == slug.lower()]
    for row, model in candidates + [(row, row.model) for row in usable if row.chosen]:
        if (key := row.reveal()) is None:
            health.record(user_id, row.pk, Outcome.UNREADABLE)
        elif model:
            from .clients import connect

            return Chosen(connect(row.provider, key, model), row.slug, model, row.pk)
    return None


def report(user_id: Any, chosen: Chosen, error: BaseException | None) -> str:
    """Let a real call update the key's status. Returns what to tell the user: nothing after a success."""
    provider = PROVIDERS[chosen.provider]
    outcome = Outcome.ANSWERED if error is None else failures.of_error(provider, error)
    health.record(user_id, chosen.credential_id, outcome, getattr(error, "retry_after", None))
    return f"{outcome.sentence} {outcome.advice}".format(name=provider.name) if outcome.failed else ""
