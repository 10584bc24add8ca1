"""What the records that a query names, or comes closest to, add to it."""

import numpy as np

from samepage_core.english import text

from ..catalog.entries import Entry
from ..catalog.vectors import unit
from ..state import SearchState, Stopwatch
from ..state.understanding import Enrichment, RelatedRecord, Relationship
from .quality import mean
from .work import Work

MOST_RECORDS = 8
CLOSEST = 3


def _related(entry: Entry, kind: str) -> RelatedRecord:
    links = [("category", entry.categories), ("feature", entry.features)]
    return RelatedRecord(
        name=entry.name,
        type=kind,
        description=entry.description[:200] or None,
        attributes=entry.model_dump(
            include={"price", "currency", "interface", "deployment"}, exclude_defaults=True
        ),
        relationships=[
            Relationship(type=name, target=target) for name, targets in links for target in targets[:10]
        ],
    )


def run(state: SearchState, work: Work) -> Enrichment:
    watch, reading = Stopwatch(), work.reading
    rows = named = reading.referenced or reading.pinned
    kind = "reference" if reading.referenced else "named"
    if not named:
        scores = work.source.index.keywords.scores(text.terms(work.corrected or reading.subject()))
        rows, kind = work.best_rows(scores, CLOSEST), "related"
    pks = work.source.index.pks[rows[:MOST_RECORDS]].tolist()
    entries = list(work.source.entries(pks).values())
    enrichment = Enrichment(enriched=bool(entries), entities=[_related(entry, kind) for entry in entries])
    if entries:
        categories = [category for entry in entries for category in entry.categories]
        names = [entry.name for entry in entries] if named else []
        work.related_words = ", ".join(dict.fromkeys(names + categories))
        enrichment.enrichment_sources = [f"{kind} records"]
        enrichment.quality = mean([bool(entry.description or entry.categories) for entry in entries])
    if named and (vectors := work.source.vectors_of(pks)):
        work.context_vector = unit(np.mean(vectors, axis=0, dtype=np.float32))
        enrichment.context_vector = work.context_vector.tolist() if work.settings.tracing else None
        enrichment.enrichment_sources.append("their vectors")
        work.decide(
            "context", f"Look near {text.listing([entry.name for entry in entries])}", "The query names it"
        )
    enrichment.enrichment_time = watch.total()
    return enrichment
