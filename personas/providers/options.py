from dataclasses import dataclass, field

from samepage_core.options import Options


@dataclass(frozen=True)
class ProviderOptions(Options):
    PROVIDER_URLS: dict[str, str] = field(default_factory=dict)
    KEY_TEST_SECONDS: float = 10
    MAX_KEY_TESTS_PER_MINUTE: int = 30
    MODEL_SILENCE_SECONDS: float = 60


options = ProviderOptions.current
