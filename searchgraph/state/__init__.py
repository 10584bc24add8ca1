"""The one typed state that every stage of a search reads and fills. Durations are milliseconds."""

import time
import uuid
from typing import Any, Literal

from pydantic import Field

from samepage_core.schemas import Camel

from .retrieval import Completion, Execution, Merging, Planning, PlanningStrategy, Recovery, Results
from .understanding import Enrichment, Intent, SearchStrategy, Signals

Profile = Literal["basic", "advanced", "expert"]
STAGES = ("signals", "intent", "context", "planning", "execution", "results", "completion")


def now() -> int:
    return round(time.time() * 1000)


class Stopwatch:
    def __init__(self) -> None:
        self.started = self.lapped = time.perf_counter()

    def total(self) -> float:
        return round((time.perf_counter() - self.started) * 1000, 2)

    def lap(self) -> float:
        previous, self.lapped = self.lapped, time.perf_counter()
        return round((self.lapped - previous) * 1000, 2)


class Query(Camel):
    original_query: str
    processed_query: str | None = None
    query_id: str = Field(default_factory=lambda: str(uuid.uuid4()))
    timestamp: int = Field(default_factory=now)
    user_id: str | None = None
    session_id: str | None = None
    context: dict[str, Any] = {}


class StageError(Recovery):
    timestamp: int = Field(default_factory=now)
    recovery_strategy: str | None = None


class Performance(Camel):
    node_timings: dict[str, float] = {}
    total_execution_time: float = 0
    memory_usage: int = 0
    cache_hit_rate: float = 0


class Configuration(Camel):
    profile: Profile = "advanced"
    overrides: dict[str, object] = {}
    features: dict[str, bool] = {}


class Checkpoint(Camel):
    node: str
    timestamp: int = Field(default_factory=now)
    state: dict[str, object]


class Log(Camel):
    timestamp: int = Field(default_factory=now)
    level: str = "info"
    message: str
    node: str | None = None


class Debug(Camel):
    node_id: str = "start"
    execution_path: list[str] = ["start"]
    checkpoints: list[Checkpoint] = []
    logs: list[Log] = []


class Migration(Camel):
    from_graph: str
    from_state_version: str = "1.0.0"
    migration_date: int = Field(default_factory=now)
    compatibility_mode: bool = True


class Metadata(Camel):
    state_version: str = "1.0.0"
    graph_version: str = "unified-v1"
    performance: Performance = Field(default_factory=Performance)
    configuration: Configuration = Field(default_factory=Configuration)
    debug: Debug = Field(default_factory=Debug)
    migration: Migration | None = None


class ResourceLimits(Camel, extra="forbid"):
    max_results: int | None = Field(None, ge=1)
    max_candidates: int | None = Field(None, ge=1)
    max_execution_time: float | None = Field(None, ge=0)


class Hints(Camel, extra="forbid"):
    use_cache: bool = True
    # Signals cannot be skipped, because stated constraints would go with them.
    skip_stages: list[Literal["intent", "context", "planning", "completion"]] = Field([], max_length=8)
    prefer_strategies: list[Literal[SearchStrategy, PlanningStrategy, Merging]] = Field([], max_length=16)
    resource_limits: ResourceLimits = Field(default_factory=ResourceLimits)


class SearchState(Camel):
    query: Query
    signals: Signals | None = None
    intent: Intent | None = None
    context: Enrichment | None = None
    planning: Planning | None = None
    execution: Execution | None = None
    results: Results | None = None
    completion: Completion | None = None
    errors: list[StageError] = []
    metadata: Metadata = Field(default_factory=Metadata)
    optimization_hints: Hints = Field(default_factory=Hints)
