from dataclasses import dataclass, field

from samepage_core.options import Options


@dataclass(frozen=True)
class StateOptions(Options):
    PAGES: list[str] = field(default_factory=list)
    HISTORY_DAYS: int = 7
    SOCKET_LEASE_SECONDS: int = 45
    HTTP_LEASE_SECONDS: int = 30 * 60
    RESTORE_HOURS: int = 24
    ACTION_SECONDS: int = 300
    MAX_STATE_BYTES: int = 256 * 1024
    MAX_STATE_DEPTH: int = 16
    MAX_SUMMARY_CHARS: int = 2000
    MAX_WIDGETS_PER_TAB: int = 500
    MAX_RECORDS_ASIDE: int = 20
    MAX_TABS_PER_USER: int = 500


options = StateOptions.current
