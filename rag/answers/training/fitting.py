"""From examples to a scorer."""

import json
import os
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from itertools import chain
from multiprocessing import get_context
from pathlib import Path
from random import Random
from typing import NamedTuple

import numpy as np
import torch
from huggingface_hub import hf_hub_download
from torch.nn.utils.rnn import pad_sequence

from ... import embeddings
from ...tables.queries import Query
from ...tables.reading import tables_of
from ...tables.terms import terms, tokens
from ..features import Encoded, Encoder
from ..network import FEATURES, Network, batch_of, numbered
from ..readings import ROUTES, Ran, Readings, read, words_on
from ..scorer import Scorer
from ..vectors import Vectors
from .examples import CLOCK, Example, General, Scene
from .grading import FAIR, RIGHT, WRONG, grades

MODEL = "sentence-transformers/all-MiniLM-L6-v2"
DIMENSIONS = 96
NETWORKS, PASSES, BATCH = 4, 4, 32
LEARNING_RATE, FEATURE_RATE, WEIGHT_DECAY = 3e-3, 1e-2, 0.08
# A word or a feature is kept if it occurs in so many scenes, or questions.
COMMON_WORD, COMMON_FEATURE = 2, 20
FORGOTTEN_FEATURES = 0.12
KEPT_RIGHT, KEPT_WRONG, SAMPLED = 20, 36, 30
OF_PARTS = ("roles", "part_word_ids", "sample_ids", "part_features", "matches")


class Graded(NamedTuple):
    encoded: Encoded
    grades: np.ndarray
    # By a first, rough network.
    scores: np.ndarray | None = None


def distil(scenes: Sequence[Scene]) -> Vectors:
    """The model's own whole words and those of the scenes, each embedded alone, in their main dimensions."""
    own = list(json.loads(Path(hf_hub_download(MODEL, "tokenizer.json")).read_bytes())["model"]["vocab"])
    counts: Counter[str] = Counter()
    for scene in scenes:
        asked = tokens(" ".join(example.text for example in scene.examples))
        shown = () if scene.name.startswith("table") else words_on(tables_of(scene.screen, CLOCK))
        counts.update({*asked, *shown})
    used = sorted(word for word, count in counts.items() if count >= COMMON_WORD)
    words = [word for word in dict.fromkeys([*own, *used]) if word.isascii() and word.isalpha()]
    found = {
        w: row
        for batch, rows in embeddings.embed_many(words, MODEL)
        for w, row in zip(batch, rows, strict=True)
    }
    rows = np.array([found[word] for word in words], np.float32)
    # Names are most of the model's words, so the dimensions are chosen on those that questions use.
    everyday = np.array([found[word] for word in used if word in found])
    axes = np.linalg.svd(everyday - everyday.mean(0), full_matrices=False).Vh[:DIMENSIONS]
    reduced = (rows - everyday.mean(0)) @ axes.T
    scaled = np.round(127 * reduced / np.abs(reduced).max(1, keepdims=True)).astype(np.int8)
    return Vectors(["", *words], np.vstack([np.zeros((1, DIMENSIONS), np.int8), scaled]))


def _likeliest(readings: Readings, graded: list[int]) -> Query | None:
    """Of the right queries, the one that explains most words with least, to stand as the last one asked."""

    def fullness(ran: Ran) -> float:
        explained = sum(len(ran.linked.links[test].span) for test in ran.query.where)
        return explained - len(ran.query.where) / 2 - bool(ran.query.pick) / 2

    right = [
        each
        for each, grade in zip(readings.all, graded, strict=True)
        if grade == RIGHT and isinstance(each, Ran)
    ]
    return max(right, key=fullness).query if right else None


def readings_of(scene: Scene, vectors: Vectors) -> Iterator[tuple[Example, Readings, list[int]]]:
    """Asked in turn, so that the scorer also learns when the last question has no bearing."""
    tables, previous, random = tables_of(scene.screen, CLOCK), None, Random(scene.name)
    for example in scene.examples:
        if example.follows and not previous:
            continue
        given = previous if example.follows or random.random() < 0.6 else None
        readings = read(example.text, scene.screen, tables, vectors, CLOCK, given, example.rivals)
        graded = grades(readings.all, example)
        previous = _likeliest(readings, graded)
        if readings.question.words:
            yield example, readings, graded


def graded_of(scene: Scene, vectors: Vectors) -> list[Graded]:
    return [
        Graded(Encoder(each).encode(), np.array(graded)) for _, each, graded in readings_of(scene, vectors)
    ]


def known_features(questions: Sequence[Graded]) -> np.ndarray:
    each = [np.unique(getattr(question.encoded, name)) for question in questions for name in FEATURES]
    codes, counts = np.unique(np.concatenate(each), return_counts=True)
    return np.union1d([0], codes[counts >= COMMON_FEATURE]).astype(np.uint32)


def _reduced(question: Graded, random: np.random.Generator) -> Graded:
    """Its likeliest readings and a few of the rest, since most are too far off to teach anything."""
    if question.scores is None:
        return question
    order = np.argsort(-question.scores)
    right, wrong = order[question.grades[order] == RIGHT], order[question.grades[order] == WRONG]
    kept = np.concatenate(
        [right[:KEPT_RIGHT], wrong[:KEPT_WRONG], random.permutation(wrong[KEPT_WRONG:])[:SAMPLED]]
    )
    encoded, parts = question.encoded, question.encoded.parts[kept]
    used = np.union1d([0], parts)
    fewer = {name: getattr(encoded, name)[used] for name in OF_PARTS}
    fewer |= {"parts": np.searchsorted(used, parts), "reading_features": encoded.reading_features[kept]}
    return Graded(encoded._replace(**fewer), question.grades[kept])


def _batches(questions: Sequence[Graded], random: np.random.Generator) -> list[list[int]]:
    """Questions of like size share a batch, so that little of it is padding."""
    sizes = [
        (len(each.encoded.word_ids) // 4, len(each.grades) * random.uniform(0.5, 2)) for each in questions
    ]
    order = sorted(range(len(questions)), key=sizes.__getitem__)
    return [order[start : start + BATCH] for start in random.permutation(range(0, len(order), BATCH))]


def _loss(network: Network, questions: Sequence[Graded], rows: torch.Tensor) -> torch.Tensor:
    """The right readings' total probability, among those that are right or wrong."""
    batch = batch_of([question.encoded for question in questions])
    for name, spared in (("part_features", 0), ("word_features", -1)):
        forgotten = torch.rand(batch[name].shape) < FORGOTTEN_FEATURES
        forgotten[..., spared] = False
        batch[name] = batch[name].masked_fill(forgotten, 0)
    graded = pad_sequence([torch.from_numpy(question.grades) for question in questions], batch_first=True)
    scores = network(batch, rows)
    right = scores.masked_fill(graded != RIGHT, -torch.inf).logsumexp(1)
    return (scores.masked_fill(graded == FAIR, -torch.inf).logsumexp(1) - right).mean()


def fit(questions: Sequence[Graded], features: int, rows: torch.Tensor, passes: int, seed: int) -> Network:
    torch.manual_seed(seed)
    random, network = np.random.default_rng(seed), Network(features, DIMENSIONS)
    dense = [weight for weight in network.parameters() if weight is not network.features.weight]
    optimiser = torch.optim.AdamW(
        [{"params": dense}, {"params": network.features.parameters()}], weight_decay=WEIGHT_DECAY, fused=True
    )
    steps = [batch for _ in range(passes) for batch in _batches(questions, random)]
    schedule = torch.optim.lr_scheduler.OneCycleLR(
        optimiser, [LEARNING_RATE, FEATURE_RATE], len(steps), pct_start=0.1
    )
    for batch in steps:
        optimiser.zero_grad()
        _loss(network, [_reduced(questions[number], random) for number in batch], rows).backward()
        torch.nn.utils.clip_grad_norm_(network.parameters(), 2)
        optimiser.step()
        schedule.step()
    return network.eval()


@torch.inference_mode()
def scored(questions: Sequence[Graded], network: Network, rows: torch.Tensor) -> list[Graded]:
    done = list(questions)
    for batch in _batches(questions, np.random.default_rng(0)):
        scores = network(batch_of([questions[number].encoded for number in batch]), rows).numpy()
        for number, own in zip(batch, scores, strict=True):
            done[number] = done[number]._replace(scores=own[: len(done[number].grades)])
    return done


def route_terms() -> dict[str, list[str]]:
    examples = General(Random()).groups["anywhere"]
    texts = {route.kind: " ".join(text for kind, text in examples if kind == route.kind) for route in ROUTES}
    return {kind: sorted(set(terms(text.format_map(Counter())))) for kind, text in texts.items()}


def train(scenes: Sequence[Scene], seed: int, report: Callable[[str], object]) -> Scorer:
    taught = [scene for scene in scenes if scene.fold > 1]
    vectors = distil(taught)
    rows = torch.from_numpy(vectors.rows)
    with ProcessPoolExecutor(
        min(NETWORKS, os.cpu_count() or 1), get_context("fork"), torch.set_num_threads, (1,)
    ) as pool:
        questions = [*chain(*pool.map(partial(graded_of, vectors=vectors), taught, chunksize=100))]
        known = known_features(questions)
        report(f"Read {len(questions):,} questions, with {len(known):,} features.")
        questions = [question._replace(encoded=numbered(question.encoded, known)) for question in questions]
        questions = scored(questions, fit(questions[::2], len(known), rows, passes=1, seed=seed), rows)
        report(f"Fitting {NETWORKS} networks.")
        networks = list(
            pool.map(partial(fit, questions, len(known), rows, PASSES), range(seed, seed + NETWORKS))
        )
    return Scorer(vectors, known, networks, route_terms())
