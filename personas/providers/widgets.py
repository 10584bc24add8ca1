from typing import Literal

from pydantic import ConfigDict
from pydantic.alias_generators import to_camel

from widgets import Context, Loaded, Problem, Secret, Shared, Widget, action

from . import keys
from .keys.health import TOPIC
from .models import Credential
from .rows import NOT_CONFIGURED, PROBLEMS, ProviderState, Row, rows_of
from .table import Provider, named

Section = Literal["cloud-providers", "self-hosted", "model"]
SECTIONS: dict[Section, str] = {"cloud-providers": "Cloud", "self-hosted": "Self-hosted", "model": "Model"}


def section_of(provider: Provider) -> Section:
    return "self-hosted" if provider.self_hosted else "cloud-providers"


class Settings(
    Widget,
    kind="settings",
    label="Settings",
    icon="settings",
    template="samepage/providers/settings.html",
    assets=["samepage/providers/settings.css"],
    watches=[TOPIC],
):
    model_config = ConfigDict(alias_generator=to_camel, validate_by_name=True, serialize_by_alias=True)

    providers: Shared[list[ProviderState]] = []
    providers_with_api_keys: Shared[list[str]] = []
    working_provider_count: Shared[int] = 0
    pending_changes: Shared[list[str]] = []
    errors: Shared[list[str]] = []
    current_section: Shared[Section] = "cloud-providers"
    persona_provider: Shared[str] = ""
    persona_model: Shared[str] = ""
    opened: str = ""
    # Part of the key field's id, which is how an update empties a field.
    discards: int = 0
    rows: Loaded[list[Row]] = []
    chosen: Loaded[Credential | None] = None

    def load(self, ctx: Context) -> None:
        self.rows = rows = ctx.once(rows_of, ctx.user.pk)
        self.providers = [row.state() for row in rows]
        self.providers_with_api_keys = [row.provider.name for row in rows if row.saved]
        self.working_provider_count = sum(bool(provider.is_working) for provider in self.providers)
        self.pending_changes = [row.provider.variable for row in rows if row.pending]
        self.errors = [error for row in rows for error in row.errors()]
        self.chosen = chosen = next((row.saved for row in rows if row.saved and row.saved.chosen), None)
        used = chosen if chosen and chosen.usable and chosen.model else None
        self.persona_provider = used.provider.name if used else "built-in answers"
        self.persona_model = used.model if used else ""

    def summary(self) -> str:
        states = [provider.in_words() for provider in self.providers if provider.status != NOT_CONFIGURED]
        keys_in_words = f"Settings: {', '.join(states) or 'no provider keys yet'}"
        if not self.persona_model:
            return keys_in_words
        return f"{keys_in_words}. Personas use {self.persona_model} from {self.persona_provider}"

    def problems(self) -> list[Problem]:
        return [PROBLEMS[error] for error in self.errors if error in PROBLEMS]

    @property
    def sections(self) -> list[tuple[Section, str, bool]]:
        """Each with its label, and whether something in it has failed."""
        failing = {section_of(row.provider) for row in self.rows if row.errors()}
        return [(section, label, section in failing) for section, label in SECTIONS.items()]

    @property
    def listed(self) -> list[Row]:
        return [row for row in self._section_rows() if self._has_line(row)]

    @property
    def offered(self) -> list[Row]:
        return [row for row in self._section_rows() if not self._has_line(row)]

    def _section_rows(self) -> list[Row]:
        return [row for row in self.rows if section_of(row.provider) == self.current_section]

    def _has_line(self, row: Row) -> bool:
        return bool(row.latest) or row.provider.self_hosted or row.provider.slug == self.opened

    @action
    def show(self, section: Section) -> None:
        self.current_section, self.opened = section, ""

    @action
    def toggle(self, provider: str) -> None:
        slug = named(provider).slug
        self.opened = "" if self.opened == slug else slug

    @action
    def enter(self, ctx: Context, provider: str, key: Secret) -> None:
        if key.strip():
            keys.enter(ctx.user.pk, named(provider), key)
        else:
            keys.drop(ctx.user.pk, named(provider), saved=False)

    @action
    def test(self, ctx: Context, provider: str, key: Secret) -> None:
        self._take(ctx, named(provider), key)
        keys.test(ctx.user.pk, named(provider))

    @action
    def save(self, ctx: Context, provider: str, key: Secret) -> None:
        self._take(ctx, named(provider), key)
        keys.save(ctx.user.pk, named(provider))

    def _take(self, ctx: Context, provider: Provider, key: str) -> None:
        """An empty field means the key that is already here, if there is one."""
        if key.strip() or not any(row.latest for row in rows_of(ctx.user.pk) if row.provider is provider):
            keys.enter(ctx.user.pk, provider, key)

    @action(personas=True)
    def retest(self, ctx: Context, provider: str) -> None:
        """Test a provider's key again. Give the provider's name, such as Anthropic or OpenAI."""
        keys.test(ctx.user.pk, named(provider))

    @action
    def discard(self, ctx: Context, provider: str) -> None:
        keys.drop(ctx.user.pk, named(provider), saved=False)
        self.discards += 1

    @action
    def remove(self, ctx: Context, provider: str) -> None:
        keys.drop(ctx.user.pk, named(provider), saved=True)

    @action
    def settle(self, ctx: Context, keep: bool) -> None:
        """Save or discard every pending key."""
        for provider in [row.provider for row in rows_of(ctx.user.pk) if row.pending]:
            if keep:
                keys.save(ctx.user.pk, provider)
            else:
                keys.drop(ctx.user.pk, provider, saved=False)
        self.opened = ""

    @action
    def choose(self, ctx: Context, provider: str) -> None:
        keys.choose(ctx.user.pk, named(provider) if provider else None)

    @action
    def pick_model(self, ctx: Context, provider: str, model: str) -> None:
        keys.pick_model(ctx.user.pk, named(provider), model.strip())
