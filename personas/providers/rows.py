"""A user's keys by provider: as the settings widget draws them, and as personas see them."""

from dataclasses import dataclass

from pydantic import Field

from samepage_core.schemas import Camel
from samepage_core.users import UserId
from widgets import Problem

from .calls.outcomes import Outcome
from .models import Credential
from .table import PROVIDERS, Provider

NOT_CONFIGURED = "not configured"
_PROBLEMS = [
    Problem(
        key=f"{slug}:{outcome.status}",
        message=outcome.sentence.format(name=provider.name),
        advice=outcome.advice.format(name=provider.name),
    )
    for slug, provider in PROVIDERS.items()
    for outcome in Outcome
    if outcome.failed
]
PROBLEMS = {problem.message: problem for problem in _PROBLEMS}


def _unset(value: object) -> bool:
    return not value


class ProviderState(Camel):
    name: str
    key: str = Field(description="The name of the key, never its value.")
    status: str
    configured: bool
    has_api_key: bool = False
    is_working: bool | None = Field(default=None, description="None until a test has told.")
    response_time: int | None = Field(default=None, exclude_if=_unset)
    pending_key: bool = Field(default=False, exclude_if=_unset)
    pending_key_status: str = Field(default="", exclude_if=_unset)

    def in_words(self) -> str:
        tested = self.configured or self.status != "untested"
        timing = f" ({self.response_time}ms)" if self.response_time else ""
        verdict = f" ({self.pending_key_status})" if self.pending_key_status not in ("", "untested") else ""
        parts = [self.status + timing] if tested else []
        parts += [f"pending new key{verdict}"] if self.pending_key else []
        return f"{self.name} {' with a '.join(parts)}"


@dataclass(frozen=True)
class Row:
    provider: Provider
    saved: Credential | None
    pending: Credential | None

    @property
    def latest(self) -> Credential | None:
        return self.pending or self.saved

    @property
    def credentials(self) -> list[Credential]:
        return [credential for credential in (self.pending, self.saved) if credential]

    def state(self) -> ProviderState:
        main = self.saved or self.pending
        status = main.status if main else NOT_CONFIGURED
        return ProviderState(
            name=self.provider.name,
            key=self.provider.variable,
            status=status,
            configured=bool(self.saved),
            has_api_key=bool(main and main.sealed),
            is_working=None if status in ("untested", "testing") else status == "operational",
            response_time=main.response_ms if main and status == "operational" else None,
            pending_key=bool(self.pending),
            pending_key_status=self.pending.status if self.pending and self.saved else "",
        )

    def errors(self) -> list[str]:
        """An error stands while it is tested again, so that a test that fails too brings no second tip."""
        return list(dict.fromkeys(key.sentence for key in self.credentials if key.outcome.failed))


def rows_of(user_id: UserId) -> list[Row]:
    found = {(row.slug, row.saved): row for row in Credential.objects.filter(user_id=user_id)}
    return [
        Row(provider, found.get((slug, True)), found.get((slug, False)))
        for slug, provider in PROVIDERS.items()
    ]
