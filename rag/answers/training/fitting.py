"""From examples to a scorer."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from itertools import chain
from multiprocessing import get_context
from random import Random
from typing import NamedTuple

import numpy as np
import torch
from torch.nn.utils.rnn import pad_sequence

from ... import embeddings
from ...options import options
from ...tables.queries import Query
from ...tables.reading import tables_of
from ...tables.terms import terms, tokens
from ..readings import ROUTES, Ran, Readings, read, words_on
from ..scoring.features import Encoded, Encoder
from ..scoring.network import FEATURES, Network, batch_of, numbered
from ..scoring.reader import Reader
from ..scoring.scorer import Scorer
from ..vectors import Vectors
from .examples import CLOCK, Example, General, Scene
from .grading import FAIR, RIGHT, grades

DIMENSIONS = 80
PASSES, BATCH, REPORTED = 3, 32, 250
ADAPTER_RATE, LEARNING_RATE, FEATURE_RATE, WEIGHT_DECAY = 1e-3, 2e-3, 1e-2, 0.05
# A word or a feature is kept if it occurs in so many scenes, or questions.
COMMON_WORD, COMMON_FEATURE = 2, 40
FAIR_DISCOUNT = 1.2


class Noise(NamedTuple):
    dropout: float
    forgotten_features: float
    in_the_reader: bool


# One network is trained under each, so that they seldom make the same mistake.
NOISES = (Noise(0.1, 0.12, in_the_reader=False), Noise(0.2, 0.2, in_the_reader=True))


class Graded(NamedTuple):
    encoded: Encoded
    grades: np.ndarray


def embedded(texts: Iterable[str]) -> dict[str, np.ndarray]:
    batches = embeddings.embed_many(sorted(set(texts)), options().ANSWER_MODEL, threads=2)
    return {text: row for batch, rows in batches for text, row in zip(batch, rows, strict=True)}


def distil(scenes: Sequence[Scene]) -> Vectors:
    """The model's own whole words and those of the scenes, each embedded alone, in their main dimensions."""
    vocabulary = Reader().tokenizer.get_vocab()
    own = sorted(vocabulary, key=vocabulary.__getitem__)
    counts: Counter[str] = Counter()
    for scene in scenes:
        asked = tokens(" ".join(example.text for example in scene.examples))
        shown = () if scene.name.startswith("table") else words_on(tables_of(scene.screen, CLOCK))
        counts.update({*asked, *shown})
    used = sorted(word for word, count in counts.items() if count >= COMMON_WORD)
    words = [word for word in dict.fromkeys([*own, *used]) if word.isascii() and word.isalpha()]
    found = embedded(words)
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
        for text in example.text.split(" | "):
            readings = read(text, scene.screen, tables, vectors, CLOCK, given, example.rivals)
            graded = grades(readings.all, example)
            if readings.question.words:
                yield example, readings, graded
        previous = _likeliest(readings, graded)


def graded_of(scene: Scene, vectors: Vectors) -> list[Graded]:
    return [
        Graded(Encoder(each).encode(), np.array(graded)) for _, each, graded in readings_of(scene, vectors)
    ]


def known_features(questions: Sequence[Graded]) -> np.ndarray:
    each = [np.unique(question.encoded.arrays[name]) for question in questions for name in FEATURES]
    codes, counts = np.unique(np.concatenate(each), return_counts=True)
    return np.union1d([0], codes[counts >= COMMON_FEATURE]).astype(np.uint32)


def _batches(sizes: Sequence[tuple[int, int]], random: np.random.Generator) -> list[list[int]]:
    """Questions with as many tokens and about as many readings share a batch, so that little is padding."""
    keys = [(tokens, readings * random.uniform(0.4, 2.5)) for tokens, readings in sizes]
    order = sorted(range(len(keys)), key=keys.__getitem__)
    return [order[start : start + BATCH] for start in random.permutation(range(0, len(order), BATCH))]


def _loss(
    network: Network, questions: Sequence[Graded], phrases: dict[str, np.ndarray], noise: Noise
) -> torch.Tensor:
    """The right readings' total probability. A fair one counts against them less than a wrong one does."""
    encoded = [question.encoded for question in questions]
    batch = batch_of(encoded, lambda texts: np.array([phrases[text] for text in texts]))
    for name, spared in (("part_features", 0), ("word_features", -1)):
        forgotten = torch.rand(batch.arrays[name].shape) < noise.forgotten_features
        forgotten[..., spared] = False
        batch.arrays[name].masked_fill_(forgotten, 0)
    graded = pad_sequence([torch.from_numpy(question.grades) for question in questions], batch_first=True)
    scores = network(batch)
    right = scores.masked_fill(graded != RIGHT, -torch.inf).logsumexp(1)
    return (torch.where(graded == FAIR, scores - FAIR_DISCOUNT, scores).logsumexp(1) - right).mean()


def fit(
    network: Network, questions: Sequence[Graded], phrases: dict[str, np.ndarray], noise: Noise, seed: int
) -> Iterator[float]:
    """Yields each step's loss."""
    random = np.random.default_rng(seed)
    special = [*network.reader.parameters(), network.features.weight]
    rest = [weight for weight in network.parameters() if not any(weight is each for each in special)]
    groups = [{"params": weights} for weights in (special[:-1], special[-1:], rest)]
    optimiser = torch.optim.AdamW(groups, weight_decay=WEIGHT_DECAY, fused=True)
    pieces = network.reader.tokenizer([each.encoded.words for each in questions], is_split_into_words=True)
    sizes = [(len(ids), len(each.grades)) for ids, each in zip(pieces["input_ids"], questions, strict=True)]
    steps = [batch for _ in range(PASSES) for batch in _batches(sizes, random)]
    rates = [ADAPTER_RATE, FEATURE_RATE, LEARNING_RATE]
    schedule = torch.optim.lr_scheduler.OneCycleLR(
        optimiser, rates, len(steps), pct_start=0.1, anneal_strategy="linear"
    )
    for batch in steps:
        optimiser.zero_grad()
        loss = _loss(network, [questions[number] for number in batch], phrases, noise)
        loss.backward()
        torch.nn.utils.clip_grad_norm_(network.parameters(), 2)
        optimiser.step()
        schedule.step()
        yield loss.item()


def route_terms() -> dict[str, list[str]]:
    examples = General(Random()).groups["anywhere"]
    texts = {route.kind: " ".join(text for kind, text in examples if kind == route.kind) for route in ROUTES}
    return {kind: sorted(set(terms(text.format_map(Counter())))) for kind, text in texts.items()}


def train(scenes: Sequence[Scene], seed: int, report: Callable[[str], object]) -> Scorer:
    taught = [scene for scene in scenes if scene.fold > 1]
    vectors = distil(taught)
    with ProcessPoolExecutor(mp_context=get_context("fork")) as pool:
        questions = [*chain(*pool.map(partial(graded_of, vectors=vectors), taught, chunksize=100))]
    known = known_features(questions)
    questions = [question._replace(encoded=numbered(question.encoded, known)) for question in questions]
    report(f"Read {len(questions):,} questions, with {len(known):,} features.")
    phrases = embedded(phrase for question in questions for phrase in question.encoded.phrases)
    networks = torch.nn.ModuleList()
    for noise in NOISES:
        torch.manual_seed(seed)
        network = Network(len(known), vectors.rows, noise.dropout)
        network.reader.set_dropout(noise.in_the_reader)
        for step, loss in enumerate(fit(network, questions, phrases, noise, seed)):
            if step % REPORTED == 0:
                report(f"Network {len(networks) + 1} of {len(NOISES)}, step {step:,}, loss {loss:.2f}")
        network.reader.set_dropout(False)
        networks.append(network)
    return Scorer(vectors, known, networks.eval(), route_terms())
