"""Ranking quality and latency of `POST /api/search` on a data set in BEIR's layout.

With SAMEPAGE_TEST_HOME set to a folder, a later run embeds only what changed.
"""

import csv
import io
import json
import math
import random
import re
import tempfile
import time
from collections import defaultdict
from pathlib import Path
from statistics import fmean, quantiles

import httpx
import psutil
from django.contrib.auth import get_user_model
from django.core.management import call_command

from samepage.models import Token

from .support import harness

BASELINES = {
    "BM25": {"searchStrategy": "traditional"},
    "dense": {"searchStrategy": "vector", "minSimilarity": -1},
    "RRF": {"mergingStrategy": "reciprocal-rank-fusion"},
}
# About 90%, 50%, 30%, 15% and 2% of a scaled catalog.
FILTERS = ["under $90", "under $50", "self-hosted", "self-hosted, under $50", "under $2"]


def lines(path):
    return [json.loads(line) for line in path.read_text(encoding="utf-8").splitlines() if line.strip()]


def judgements(folder):
    path = next(path for path in (folder / "qrels.tsv", folder / "qrels" / "test.tsv") if path.exists())
    gains = defaultdict(dict)
    for query, record, gain in list(csv.reader(path.read_text().splitlines(), delimiter="\t"))[1:]:
        gains[query][record] = int(gain)
    return gains


def ndcg(ids, gains):
    def discounted(values):
        return sum(gain / math.log2(rank + 2) for rank, gain in enumerate(values[:10]))

    return discounted([gains.get(id_, 0) for id_ in ids]) / (discounted(sorted(gains.values())[::-1]) or 1)


def load(collection, *paths):
    started = time.perf_counter()
    for path in paths:
        call_command("import_catalog", path, collection=collection, stdout=io.StringIO())
    return {"importSeconds": round(time.perf_counter() - started, 1)}


def ask(client, collection, queries, **overrides):
    """Each query's ids, and the latency figures. Only a query's first run pays for its embedding."""
    found, times = [], []
    for query in ["warm up", *queries]:
        body = {
            "query": query,
            "collection": collection,
            "overrides": overrides,
            "hints": {"useCache": False},
        }
        started = time.perf_counter()
        response = client.post("/api/search", json=body).raise_for_status()
        times.append((time.perf_counter() - started) * 1000)
        assert not response.json()["state"]["errors"], query
        found.append([result["id"] for result in response.json()["results"]])
    cuts = quantiles(times[1:], n=20)
    return found[1:], {"p50ms": round(cuts[9], 1), "p95ms": round(cuts[18], 1)}


def quality(client, folder, most):
    gains = judgements(folder)
    queries = [query for query in lines(folder / "queries.jsonl") if query["_id"] in gains][:most]
    variants = {folder.name: [folder / "corpus.jsonl"]}
    if (folder / "examples.jsonl").exists():
        variants[f"{folder.name}+examples"] = [folder / "corpus.jsonl", folder / "examples.jsonl"]
    rows = {}
    for collection, paths in variants.items():
        imported = load(collection, *paths)
        for method, overrides in {"Samepage": {}, **BASELINES}.items():
            found, latency = ask(client, collection, [query["text"] for query in queries], **overrides)
            score = fmean(ndcg(ids, gains[query["_id"]]) for ids, query in zip(found, queries, strict=True))
            first = {} if rows else latency | imported
            rows[f"{collection} {method}"] = {"ndcg@10": round(score, 4), "queries": len(queries), **first}
    return rows


def scaled(folder, size):
    """Records made of the corpus's sentences. Those of one document share a deployment."""
    chance, corpus = random.Random(0), lines(folder / "corpus.jsonl")
    deployments = [chance.choices(["Self-Hosted", "Cloud"], [3, 7])[0] for _ in corpus]
    pool = [
        (number, part) for number, row in enumerate(corpus) for part in re.split(r"(?<=\.)\s", row["text"])
    ]
    chance.shuffle(pool)
    for place in range(size):
        number, sentence = pool[place % len(pool)]
        extra = f" {chance.choice(pool)[1]}" if place >= len(pool) else ""
        about = {"name": corpus[number]["title"] or str(number), "description": sentence + extra}
        yield {"id": place, **about, "deployment": deployments[number], "price": chance.randrange(100)}


def scale(client, folder, size, most):
    collection = f"{folder.name}-{size}"
    with tempfile.TemporaryDirectory() as scratch:
        path = Path(scratch) / "catalog.jsonl"
        path.write_text("\n".join(map(json.dumps, scaled(folder, size))))
        imported = load(collection, path)
    queries = [query["text"].rstrip(".?") for query in lines(folder / "queries.jsonl")][: most or 300]
    # No two rows share a query, so that every timed search embeds its own.
    share, rows = len(queries) // (2 * len(FILTERS)), {}
    groups = {"no filter": queries[share * len(FILTERS) :]}
    for place, name in enumerate(FILTERS):
        groups[name] = [f"{query}, {name}" for query in queries[place * share : (place + 1) * share]]
    for name, asked in groups.items():
        found, latency = ask(client, collection, asked)
        exact, _ = ask(client, collection, asked, exact=True)
        recall = fmean(
            len({*ids} & {*truth}) / len(truth) for ids, truth in zip(found, exact, strict=True) if truth
        )
        rows[f"{collection} {name}"] = {"recall@10": round(recall, 4), "queries": len(asked), **latency}
    rows[f"{collection} no filter"] |= imported
    return rows


def main():
    parser = harness.arguments(__doc__)
    parser.add_argument("folder", type=Path, help="has corpus.jsonl, queries.jsonl and qrels.tsv")
    parser.add_argument(
        "--records", type=int, help="measure latency and filtered recall at this size instead"
    )
    parser.add_argument("--queries", type=int, help="use only the first so many")
    arguments = parser.parse_args()
    folder = arguments.folder.resolve()
    with harness.stack() as site:
        user, _ = get_user_model().objects.get_or_create(username="bench")
        headers = {"Authorization": f"Bearer {Token.issue(user, 'Benchmark')}"}
        with httpx.Client(base_url=site.url, headers=headers, timeout=120, trust_env=False) as client:
            if arguments.records:
                rows = scale(client, folder, arguments.records, arguments.queries)
            else:
                rows = quality(client, folder, arguments.queries)
        rows["worker"] = {"megabytes": psutil.Process(site.worker.process.pid).memory_info().rss // 2**20}
    harness.report(rows, arguments.json)


if __name__ == "__main__":
    main()
