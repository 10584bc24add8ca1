"""Prometheus metrics: this process's own, and the whole site's as the database has them."""

from collections.abc import Iterable, Iterator
from contextlib import suppress
from datetime import timedelta
from typing import Any

from django.db import connection
from django.db.models import Count, Min, Sum
from django.http import HttpRequest, HttpResponse
from django.utils import timezone
from django.utils.crypto import constant_time_compare
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_safe
from prometheus_client import CONTENT_TYPE_LATEST, generate_latest
from prometheus_client.core import GaugeMetricFamily
from prometheus_client.registry import Collector

from personas import inbox
from personas.models import Usage
from rag.models import Passage
from samepage_core import metrics
from samepage_core.services.outages import DATABASE_DOWN
from uistate.models import WidgetState

from ..options import options
from . import health

RECENT = timedelta(minutes=5)
STAGE_SECONDS = """
SELECT key, quantile::text, percentile_cont(quantile) WITHIN GROUP (ORDER BY value::float8) / 1000
FROM searchgraph_run, jsonb_each_text(timings), unnest(ARRAY[0.5, 0.95]::float8[]) AS quantile
WHERE created_at > %s GROUP BY key, quantile
"""


def gauge(name: str, meaning: str, labels: list[str], rows: Iterable[Any]) -> GaugeMetricFamily:
    family = GaugeMetricFamily(f"samepage_{name}", meaning, labels=labels)
    for *values, figure in rows:
        family.add_metric(values, figure)
    return family


def backlog() -> Iterator[GaugeMetricFamily]:
    depths = dict(inbox.waiting().values_list("kind").annotate(Count("id")))
    rows = [(kind, depths.get(kind, 0)) for kind in inbox.Kind.values]
    yield gauge("inbox_depth", "Items that wait in personas' inboxes.", ["kind"], rows)
    changed = WidgetState.objects.filter(dirty=True).aggregate(n=Count("id"), since=Min("updated_at"))
    # Imports are embedded last on purpose, and their rows are dated by the user's edits.
    fresh = Passage.objects.filter(pending=0).aggregate(since=Min("at"))
    now = timezone.now()
    lag = now - min(changed["since"] or now, fresh["since"] or now)
    waiting = changed["n"] + Passage.objects.filter(pending__isnull=False).count()
    yield gauge("embedding_backlog", "Changes and passages that wait for a vector.", [], [[waiting]])
    yield gauge("embedding_lag_seconds", "Age of the oldest, imports aside.", [], [[lag.total_seconds()]])


def spending() -> Iterator[GaugeMetricFamily]:
    with connection.cursor() as cursor:
        cursor.execute(STAGE_SECONDS, [timezone.now() - RECENT])
        meaning = "Time in each search stage, over the last five minutes."
        yield gauge("search_stage_seconds", meaning, ["stage", "quantile"], cursor.fetchall())
    today = Usage.objects.filter(day=timezone.now().date()).values_list("provider", "model")
    rows = [
        (provider, model, direction, tokens)
        for direction in ("input", "output")
        for provider, model, tokens in today.annotate(Sum(f"{direction}_tokens"))
    ]
    yield gauge("model_tokens_today", "Tokens since midnight UTC.", ["provider", "model", "direction"], rows)


class Site(Collector):
    def collect(self) -> Iterator[GaugeMetricFamily]:
        parts = health.parts()
        yield gauge("up", "Whether a part of the site is ready.", ["part"], parts.items())
        if parts["database"]:
            with suppress(*DATABASE_DOWN):
                yield from backlog()
                yield from spending()


def allowed(request: HttpRequest) -> bool:
    if given := request.headers.get("Authorization"):
        token = options().METRICS_TOKEN
        return bool(token) and constant_time_compare(given, f"Bearer {token}")
    return getattr(request.user, "is_superuser", False)


@never_cache
@require_safe
def serve(request: HttpRequest) -> HttpResponse:
    if not allowed(request):
        sentence = "Send METRICS_TOKEN as a bearer token, or sign in as an admin.\n"
        return HttpResponse(sentence, "text/plain", 401, headers={"WWW-Authenticate": "Bearer"})
    return HttpResponse(generate_latest(metrics.registry) + generate_latest(Site()), CONTENT_TYPE_LATEST)
