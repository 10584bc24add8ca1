"""The `SAMEPAGE` settings dictionary, with its defaults."""

import os
from dataclasses import dataclass, field
from functools import cache
from typing import Any

from django.conf import settings
from django.core.signals import setting_changed
from django.dispatch import receiver

# Samepage's entry in CACHES and CHANNEL_LAYERS. A host's own entries are left alone.
ALIAS = "samepage"
# The environment variable by which `up --reload` tells its processes.
RELOADING = "SAMEPAGE_RELOADING"


@dataclass(frozen=True)
class Options:
    EMBEDDING_MODEL: str = "sentence-transformers/all-MiniLM-L6-v2"
    WORKER_TIMEOUT_SECONDS: float = 20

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

    SAMPLE_CONTENT: bool = False
    MAX_WORKSPACES_PER_USER: int = 100
    MAX_NOTES_PER_WORKSPACE: int = 20_000
    MAX_NOTE_BYTES: int = 1_000_000
    MAX_NOTE_IMPORT_BYTES: int = 100_000_000
    DELETED_NOTE_DAYS: int = 30

    PROVIDER_URLS: dict[str, str] = field(default_factory=dict)
    KEY_TEST_SECONDS: float = 10
    MAX_KEY_TESTS_PER_MINUTE: int = 30
    MODEL_SILENCE_SECONDS: float = 60

    CHESS_ENGINE_SECONDS: float = 0.8
    MAX_CHESS_GAMES: int = 20_000
    MAX_CHESS_PLIES: int = 2000
    MAX_PGN_BYTES: int = 4_000_000

    HISTORY_DAYS: int = 7
    SOCKET_LEASE_SECONDS: int = 45
    HTTP_LEASE_SECONDS: int = 30 * 60
    RESTORE_HOURS: int = 24
    ACTION_SECONDS: int = 300

    CHAT_DAYS: int = 90
    PROMPT_TOKENS: int = 6000
    REPLY_TOKENS: int = 2000
    REPLY_SECONDS: float = 120
    DAILY_TOKENS: int = 500_000
    MAX_QUESTION_CHARS: int = 8000
    MAX_OPEN_QUESTIONS: int = 100
    MAX_INBOX_ITEMS: int = 50
    MAX_MEMORIES: int = 200
    SEARCH_RUN_DAYS: int = 7
    SEARCH_RUNS_PER_USER: int = 200
    SEARCH_INDEX_MEGABYTES: int = 200
    EXACT_SEARCH_RECORDS: int = 10_000
    MAX_CATALOG_MEGABYTES: int = 200
    MAX_CATALOG_RECORDS: int = 250_000

    MAX_STATE_BYTES: int = 256 * 1024
    MAX_STATE_DEPTH: int = 16
    MAX_SUMMARY_CHARS: int = 2000
    MAX_WIDGETS_PER_TAB: int = 500
    MAX_TABS_PER_USER: int = 500
    MAX_MESSAGE_BYTES: int = 2 * 1024 * 1024
    MAX_COMMANDS_PER_SECOND: int = 200
    MAX_SOCKETS_PER_USER: int = 100

    MAX_DASHBOARDS_PER_USER: int = 50
    MAX_WIDGETS_PER_DASHBOARD: int = 50
    MAX_QUICK_LINKS: int = 100


@cache
def options() -> Options:
    """Unknown keys are left for the system check, which suggests the right one."""
    given = getattr(settings, "SAMEPAGE", {})
    return Options(**{key: value for key, value in given.items() if key in Options.__dataclass_fields__})


def reloading() -> bool:
    return RELOADING in os.environ


@receiver(setting_changed)
def forget_options(setting: str, **kwargs: Any) -> None:
    if setting == "SAMEPAGE":
        options.cache_clear()
