"""The parts of the state that say what a query means."""

from typing import Literal

from pydantic import Field

from samepage_core.schemas import Camel

SearchStrategy = Literal["vector", "hybrid", "traditional", "multi-vector"]


class Entity(Camel):
    """`start` and `end` count characters of the original query."""

    text: str
    label: str
    confidence: float
    start: int
    end: int


class ResolvedName(Camel):
    name: str
    confidence: float
    source: str
    metadata: dict[str, object] | None = None


class FuzzyMatch(Camel):
    match: str
    original: str
    score: float
    threshold: float


class Classification(Camel):
    category: str
    confidence: float


class SemanticSignals(Camel):
    classifications: list[Classification] = []
    embeddings: list[float] | None = None
    semantic_score: float | None = None


class Compared(Camel):
    role: str
    value: str


class ComparativeSignals(Camel):
    is_comparative: bool = False
    comparison_type: str | None = None
    entities: list[Compared] = []


class PriceRange(Camel):
    min: float | None = None
    max: float | None = None
    currency: str | None = None


class AttributeSignals(Camel):
    price_range: PriceRange | None = None
    interfaces: list[str] = []
    deployment_types: list[str] = []
    features: list[str] = []
    excluded: list[str] = []


class Reference(Camel):
    type: str
    value: str
    context: str


class ReferenceSignals(Camel):
    has_references: bool = False
    references: list[Reference] = []


class Constraint(Camel):
    """One filter that the query states. A record must have any of `values`, or none if `negated`."""

    field: str
    label: str
    start: int
    end: int
    values: list[str] = []
    negated: bool = False
    price: PriceRange | None = None
    # Whether a price equal to a bound falls outside.
    strict: bool = False
    applied: bool = True
    reason: str | None = None
    matches: int | None = None


class Signals(Camel):
    ner_results: list[Entity] = []
    resolved_tool_names: list[ResolvedName] = []
    fuzzy_matches: list[FuzzyMatch] = []
    semantic_signals: SemanticSignals | None = None
    comparative_signals: ComparativeSignals = Field(default_factory=ComparativeSignals)
    attribute_signals: AttributeSignals = Field(default_factory=AttributeSignals)
    reference_signals: ReferenceSignals = Field(default_factory=ReferenceSignals)
    constraints: list[Constraint] = []


class Confidence(Camel):
    overall: float | None = None
    intent: float | None = None
    entities: float | None = None
    semantic: float | None = None
    contextual: float | None = None


class Intent(Camel):
    primary_intent: str
    secondary_intents: list[str] = []
    confidence: Confidence
    intent_type: Literal["search", "comparison", "recommendation", "information", "other"]
    complexity: Literal["simple", "moderate", "complex"]
    requires_context: bool
    search_strategy: SearchStrategy


class Relationship(Camel):
    type: str
    target: str


class RelatedRecord(Camel):
    name: str
    type: str
    description: str | None = None
    attributes: dict[str, object] = {}
    relationships: list[Relationship] = []


class Enrichment(Camel):
    enriched: bool = False
    entities: list[RelatedRecord] = []
    context_vector: list[float] | None = None
    enrichment_sources: list[str] = []
    enrichment_time: float = 0
    quality: float | None = None
