"""Changing the embedding model in stages, with search up throughout: index, validate, switch, roll back."""

from collections.abc import Iterator
from dataclasses import dataclass
from statistics import fmean

import numpy as np
from django.db import transaction
from django.db.models import Exists, OuterRef, QuerySet

from rag import embeddings, passages
from rag.models import EmbeddingModel, Passage, PassageVector
from samepage_core.database import locks
from samepage_core.errors import Refused
from samepage_core.messaging.workers import Queue, task
from samepage_core.services.polling import attempts

from .catalog import importing, vectors
from .catalog.entries import Entry
from .catalog.vectors import Progress
from .models import Collection, FacetVector, RecordVector
from .profiles import SearchRequest, Settings
from .state import Hints
from .wording import results_of

Role = EmbeddingModel.Role

MAX_P95_MS = 500
MAX_ERROR_RATE = 0.001
MIN_QUALITY = 0.9
PROBES = 30
PROBE_WORDS = 12
PROBE_CHARS = 500


@dataclass(frozen=True)
class Criterion:
    metric: str
    value: float
    threshold: float
    met: bool


def _with_role(role: str, advice: str) -> EmbeddingModel:
    if not (model := EmbeddingModel.objects.filter(role=role).first()):
        raise Refused(f"There is no {role} model. {advice}")
    return model


def _unembedded(model: str) -> QuerySet[Passage]:
    """Passages that lack the model's vector, though nothing is about to give them one."""
    vector = PassageVector.objects.filter(passage=OuterRef("pk"), model=model)
    return Passage.objects.filter(~Exists(vector), pending=None)


def embed_missing(threads: int = 1, progress: Progress = importing.silent) -> None:
    """Embed the records that lack a vector by an indexed model, and queue such passages for the worker."""
    for model in embeddings.indexed_models():
        _unembedded(model).update(pending=1)
    importing.embed_missing(threads, progress)


@task(Queue.BULK)
def catch_up() -> None:
    """For when the configured model was changed without a migration."""
    with locks.exclusive("catalog.missing") as held:
        if held:
            embed_missing()


def index(name: str, threads: int = 1, progress: Progress = importing.silent) -> None:
    """From now on every write is embedded by both models, while searches stay on the active one."""
    active, *others = embeddings.indexed_models()
    if name == active:
        raise Refused(f"{name} is the active model already.")
    if others and not EmbeddingModel.objects.filter(name=name, role=Role.CANDIDATE).exists():
        raise Refused(f"{others[0]} is still indexed. Run the finish step first.")
    try:
        embeddings.embed(["Ready"], name)
    except (OSError, ValueError) as error:
        raise Refused(f"The model {name} cannot be loaded: {str(error).splitlines()[0]}") from None
    EmbeddingModel.objects.get_or_create(name=active, role=Role.ACTIVE)
    EmbeddingModel.objects.update_or_create(name=name, role=Role.CANDIDATE, defaults={"validated": False})
    embed_missing(threads, progress)
    for _ in attempts():
        # This returns at once while a worker is at it.
        passages.embed_pending()
        if not Passage.objects.filter(pending=1).exists():
            return


def _probes() -> Iterator[tuple[str, str, str]]:
    """Collection, query and the id to find: sampled records, each asked for by the end of its own text."""
    for collection in Collection.objects.all():
        for data in collection.records.order_by("?").values_list("data", flat=True)[:PROBES]:
            entry = Entry(**data)
            ending = (entry.description or entry.name).split()[-PROBE_WORDS:]
            yield collection.name, " ".join(ending)[:PROBE_CHARS], entry.id


def _trial(model: str, probes: list[tuple[str, str, str]]) -> tuple[list[float], list[bool], float]:
    """Each probe's milliseconds, whether it failed, and the mean reciprocal rank of the records sought."""
    from . import graph

    durations, failures, ranks = [], [], []
    by_vector = Settings(search_strategy="vector")
    for collection, query, wanted in probes:
        request = SearchRequest(
            query=query,
            collection=collection,
            profile="basic",
            overrides=by_vector,
            hints=Hints(use_cache=False),
        )
        state = graph.run(None, request, model)
        performance = state.metadata.performance
        durations.append(performance.total_execution_time - performance.node_timings["start"])
        failures.append(bool(state.errors))
        ranks.append(next((1 / result.rank for result in results_of(state) if result.id == wanted), 0))
    return durations or [0], failures or [False], fmean(ranks or [1])


def _missing(model: str) -> int:
    records = sum(importing.missing(catalog, model) for catalog in Collection.objects.all())
    return records + _unembedded(model).count()


def validate() -> list[Criterion]:
    candidate = _with_role(Role.CANDIDATE, "Run the index step first.")
    probes = list(_probes())
    _, _, baseline = _trial(embeddings.active_model(), probes)
    durations, failures, quality = _trial(candidate.name, probes)
    ceilings = [
        ("missing_vectors", _missing(candidate.name), 0),
        ("response_time_p95", float(np.percentile(durations, 95)), MAX_P95_MS),
        ("error_rate", fmean(failures), MAX_ERROR_RATE),
    ]
    criteria = [Criterion(metric, value, most, value <= most) for metric, value, most in ceilings]
    least = MIN_QUALITY * baseline
    criteria.append(Criterion("mean_reciprocal_rank", quality, least, quality >= least))
    candidate.validated = all(criterion.met for criterion in criteria)
    candidate.save()
    return criteria


@transaction.atomic
def _activate(model: EmbeddingModel) -> None:
    if missing := _missing(model.name):
        raise Refused(f"{missing:,} texts have no vector by {model.name}. Run the index step again.")
    outgoing = embeddings.active_model()
    EmbeddingModel.objects.all().delete()
    EmbeddingModel.objects.create(name=model.name, role=Role.ACTIVE, validated=True)
    EmbeddingModel.objects.create(name=outgoing, role=Role.PREVIOUS, validated=True)


def switch() -> None:
    candidate = _with_role(Role.CANDIDATE, "Run the index step first.")
    if not candidate.validated:
        raise Refused(f"{candidate.name} has not met the success criteria. Run the validate step.")
    _activate(candidate)


def rollback() -> None:
    """Before a switch, give up the candidate. After one, go back: the previous model was kept current."""
    if EmbeddingModel.objects.filter(role=Role.CANDIDATE).exists():
        finish()
    else:
        _activate(_with_role(Role.PREVIOUS, "There is nothing to roll back."))


def finish() -> None:
    """Keep the active model alone, and delete every other model's vectors."""
    active, *others = embeddings.indexed_models()
    EmbeddingModel.objects.exclude(name=active).delete()
    vectors.drop_indexes(Collection.objects.values_list("pk", flat=True), others)
    for table in (RecordVector, FacetVector, PassageVector):
        table.objects.exclude(model=active).delete()
