"""The keys of access and of the site as a whole, together with those of every app, installed or not."""

from dataclasses import dataclass, field

from personas.options import PersonaOptions
from personas.providers.options import ProviderOptions
from rag.options import RetrievalOptions
from searchgraph.options import SearchOptions
from widgets.chess.options import ChessOptions
from widgets.dashboard.options import DashboardOptions
from widgets.notes.options import NoteOptions


@dataclass(frozen=True)
class SiteOptions(
    PersonaOptions,
    ProviderOptions,
    SearchOptions,
    RetrievalOptions,
    DashboardOptions,
    NoteOptions,
    ChessOptions,
):
    CELERY_APP: str = ""
    SITE_URL: str = ""
    PROXY_COUNT: int = 0
    METRICS_TOKEN: str = field(default="", repr=False)
    MANAGE_ACCOUNTS: bool = False
    LINK_MINUTES: int = 60
    MAX_TOKENS_PER_USER: int = 100
    MAX_SIGN_IN_ATTEMPTS: int = 10
    MAX_REQUESTS_PER_MINUTE: int = 60_000
    MAX_JSON_DEPTH: int = 64


options = SiteOptions.current
