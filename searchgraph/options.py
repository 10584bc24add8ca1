from dataclasses import dataclass

from samepage_core.options import Options


@dataclass(frozen=True)
class SearchOptions(Options):
    SEARCH_RUN_DAYS: int = 7
    SEARCH_RUNS_PER_USER: int = 200
    SEARCH_INDEX_MEGABYTES: int = 200
    EXACT_SEARCH_RECORDS: int = 10_000
    MAX_CATALOG_MEGABYTES: int = 200
    MAX_CATALOG_RECORDS: int = 250_000


options = SearchOptions.current
