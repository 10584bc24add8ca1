"""The parts of the state that say how records were found, merged and presented."""

from typing import Any, Literal

from pydantic import Field

from samepage_core.schemas import Camel

from .understanding import SearchStrategy

PlanningStrategy = Literal["optimal", "multi-strategy", "fallback"]
Merging = Literal["reciprocal-rank-fusion", "weighted-average", "hybrid"]


class Plan(Camel):
    id: str
    strategy: SearchStrategy
    queries: list[str]
    weights: list[float] = []
    filters: dict[str, object] = {}
    expected_results: int


class PlanValidation(Camel):
    plan_id: str
    valid: bool
    issues: list[str] = []
    score: float


class Planning(Camel):
    chosen_strategy: PlanningStrategy
    plans: list[Plan]
    validation_results: list[PlanValidation] = []
    estimated_execution_time: float | None = None
    confidence: float | None = None


class ExecutedQuery(Camel):
    query: str
    vector: list[float] | None = None
    weight: float
    type: Literal["semantic", "keyword", "hybrid"]
    source: str | None = None


class QueryResults(Camel):
    query: str
    results: list[object]
    execution_time: float
    result_count: int
    quality: float | None
    source: str | None = None


class QualityMetrics(Camel):
    relevance_score: float | None = None
    diversity_score: float | None = None
    freshness_score: float | None = None


class Execution(Camel):
    execution_strategy: Literal["multi-vector", "traditional", "hybrid"]
    queries: list[ExecutedQuery] = []
    results: list[QueryResults] = []
    total_execution_time: float = 0
    total_results: int = 0
    quality_metrics: QualityMetrics = Field(default_factory=QualityMetrics)
    approximate: bool = False


class Result(Camel):
    id: str
    title: str
    description: str | None = None
    url: str | None = None
    score: float
    sources: list[str] = []
    rank: int
    metadata: dict[str, Any] = {}
    reasons: list[str] = []


class Deduplication(Camel):
    original_count: int = 0
    final_count: int = 0
    duplicates_removed: int = 0


class QualityAssessment(Camel):
    average_relevance: float | None = None
    result_diversity: float | None = None
    confidence: float | None = None


class Results(Camel):
    merging_strategy: Merging
    merged_results: list[Result] = []
    deduplication_stats: Deduplication = Field(default_factory=Deduplication)
    quality_assessment: QualityAssessment = Field(default_factory=QualityAssessment)
    processing_time: float = 0


class Personalization(Camel):
    user_profile_applied: bool = False
    preferences: dict[str, object] = {}
    adaptations: list[str] = []


class CompletionPerformance(Camel):
    total_time: float = 0
    bottleneck: str | None = None
    optimizations: list[str] = []


class CompletionQuality(Camel):
    overall_score: float | None = None
    user_satisfaction_prediction: float | None = None
    improvement_suggestions: list[str] = []


class Decision(Camel):
    step: str
    decision: str
    reasoning: str


class Recovery(Camel):
    node: str
    error: str
    recovered: bool


class CompletionMetadata(Camel):
    nodes_executed: list[str] = []
    decisions: list[Decision] = []
    errors: list[Recovery] = []


class Completion(Camel):
    completed: bool = True
    optimized_results: list[Result] = []
    personalization: Personalization = Field(default_factory=Personalization)
    performance: CompletionPerformance = Field(default_factory=CompletionPerformance)
    quality: CompletionQuality = Field(default_factory=CompletionQuality)
    metadata: CompletionMetadata = Field(default_factory=CompletionMetadata)
    # What the user must be told: a constraint not applied, a failed stage, why nothing was found.
    notices: list[str] = []
    suggested_queries: list[str] = []
