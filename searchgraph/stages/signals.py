"""What the query says: its names, constraints and references, and the categories that it is near."""

import numpy as np

from rag import embeddings

from .. import query
from ..query import spelling
from ..state import SearchState
from ..state.understanding import Classification, SemanticSignals, Signals
from .work import Work, recovering

CLASSIFIED_CATEGORIES = 300
MIN_CONFIDENCE = 0.3
BEST = 3


def _semantic(work: Work, subject: str) -> SemanticSignals:
    index, model = work.source.index, work.source.model
    labels = index.vocabulary.categories(CLASSIFIED_CATEGORIES)
    if model not in index.category_vectors:
        index.category_vectors[model] = embeddings.embed(labels, model)
    signals = SemanticSignals(embeddings=work.vector(subject).tolist() if work.settings.tracing else None)
    if labels:
        similarities = index.category_vectors[model] @ work.vector(subject)
        signals.semantic_score = round(max(0, float(similarities.max())), 3)
        signals.classifications = [
            Classification(category=labels[place], confidence=round(float(similarities[place]), 3))
            for place in np.argsort(-similarities)[:BEST]
            if similarities[place] >= MIN_CONFIDENCE
        ]
    return signals


def run(state: SearchState, work: Work) -> Signals:
    reading = work.reading = query.read(state.query.original_query, work.source.index, work.source.private)
    subject = state.query.processed_query = reading.subject()
    work.corrected = spelling.corrected(reading)
    for constraint in reading.signals.constraints:
        if constraint.applied:
            work.decide(
                "signals", f"Filter: {constraint.label}", f"{constraint.matches:,} records satisfy it"
            )
        else:
            work.decide("signals", f"Not applied: {constraint.label}", str(constraint.reason).capitalize())
    if work.settings.classification and subject:
        with recovering(state, "signals", "went on without semantic categories"):
            reading.signals.semantic_signals = _semantic(work, subject)
    return reading.signals
