"""The scorer's network. A reading pays for each word of the question that none of its parts explains."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from .features import ROLES, Encoded
from .reader import DIMENSIONS, Reader

WIDTH, WORD_WIDTH, FEATURE_WIDTH = 128, 8, 32
SENSES, SENSE_WIDTH = 3, 32
# Of a part and a word: two measures of a match, five similarities, and one for each learned sense.
MATCHES = 7 + SENSES
FEATURES = ("word_features", "part_features", "reading_features")


class Batch(NamedTuple):
    words: list[list[str]]
    arrays: dict[str, Tensor]


def numbered(encoded: Encoded, known: np.ndarray) -> Encoded:
    """With each feature's code replaced by its place in `known`, or by 0 if training never saw it."""
    arrays = dict(encoded.arrays)
    for name in FEATURES:
        places = np.minimum(np.searchsorted(known, arrays[name]), len(known) - 1)
        arrays[name] = np.where(known[places] == arrays[name], places, 0).astype(np.int32)
    return encoded._replace(arrays=arrays)


def batch_of(questions: Sequence[Encoded], embed: Callable[[list[str]], np.ndarray]) -> Batch:
    each = [question.arrays | {"phrases": embed(question.phrases)} for question in questions]
    batch = {}
    for name, first in each[0].items():
        shape = np.max([arrays[name].shape for arrays in each], axis=0)
        padded = np.zeros((len(each), *shape), np.float32 if first.dtype.kind == "f" else np.int64)
        for row, arrays in zip(padded, each, strict=True):
            row[tuple(map(slice, arrays[name].shape))] = arrays[name]
        batch[name] = torch.from_numpy(padded)
    return Batch([question.words for question in questions], batch)


def _of_parts(values: Tensor, numbers: Tensor) -> Tensor:
    """Parts share their phrases, so what follows from a phrase is worked out once."""
    return values[torch.arange(len(values)).unsqueeze(1), numbers]


class Network(nn.Module):
    def __init__(self, features: int, vectors: np.ndarray, dropout: float = 0) -> None:
        super().__init__()
        self.vectors, self.reader, self.dropout = torch.from_numpy(vectors), Reader(), dropout
        self.features = nn.EmbeddingBag(features, FEATURE_WIDTH, mode="sum", padding_idx=0)
        nn.init.normal_(self.features.weight, std=0.05)
        self.mark = nn.Parameter(torch.zeros(FEATURE_WIDTH + 2, DIMENSIONS))
        self.word = nn.Linear(DIMENSIONS + FEATURE_WIDTH + 2, WIDTH)
        self.question = nn.Linear(DIMENSIONS + WIDTH, WIDTH)
        self.word_sense = nn.Linear(WIDTH + vectors.shape[1], SENSES * SENSE_WIDTH, bias=False)
        self.phrase_sense = nn.Linear(DIMENSIONS, SENSES * SENSE_WIDTH, bias=False)
        self.name_sense = nn.Linear(vectors.shape[1], SENSES * SENSE_WIDTH, bias=False)
        self.part = nn.Linear(FEATURE_WIDTH + SENSES * SENSE_WIDTH + WIDTH + MATCHES + 1, WIDTH)
        self.part_gate, self.question_gate = nn.Linear(WIDTH, WIDTH), nn.Linear(WIDTH, WIDTH)
        # From the start, a match of any kind explains a word.
        self.explaining = nn.Parameter(1 + 0.5 * torch.randn(len(ROLES), MATCHES, WORD_WIDTH))
        self.part_cue, self.word_cue = nn.Linear(WIDTH, 32), nn.Linear(WIDTH, 32)
        self.weight = nn.Linear(WIDTH, 2 * WORD_WIDTH)
        self.reading = nn.Linear(2 * WORD_WIDTH + FEATURE_WIDTH, WIDTH // 2)
        self.summary, self.aim = nn.Linear(WIDTH, WIDTH // 2), nn.Linear(WIDTH, WIDTH // 2)
        self.score, self.part_score = nn.Linear(WIDTH // 2, 1), nn.Linear(WIDTH, 1)
        self.shortcut = nn.Linear(WIDTH, FEATURE_WIDTH)

    def drop(self, values: Tensor) -> Tensor:
        """As dropout, with one mask for all of a question's words or parts, which is faster."""
        if not self.training:
            return values
        return values * ((torch.rand(len(values), 1, values.shape[-1]) > self.dropout) / (1 - self.dropout))

    def embedded(self, numbers: Tensor) -> Tensor:
        return self.features(numbers.flatten(0, 1)).unflatten(0, numbers.shape[:2])

    def matches(self, arrays: dict[str, Tensor], states: Tensor, words: Tensor) -> tuple[Tensor, Tensor]:
        """How each part bears on each word, and what each part means."""
        own, names = self.vectors[arrays["word_ids"]], self.vectors[arrays["part_word_ids"]]
        similar = torch.einsum("bpkd,btd->bpkt", names, own).amax(2)
        # Being the nearest of all says more than the distance does.
        lead = (1 + 8 * (similar - arrays["nearest"][:, None, :, 0])).clamp(0, 1) * similar
        phrases, numbers = arrays["phrases"], arrays["part_phrases"]
        in_context = _of_parts(phrases @ functional.normalize(states, dim=-1).mT, numbers)
        meaning = _of_parts(self.phrase_sense(self.drop(6 * phrases)), numbers)
        meaning = meaning + self.name_sense(self.drop(3 * functional.normalize(names.sum(2), dim=-1)))
        senses = self.word_sense(torch.cat([words, self.drop(3 * own)], -1))
        learned = torch.einsum(
            "bpsd,btsd->bpts", meaning.unflatten(-1, (SENSES, -1)), senses.unflatten(-1, (SENSES, -1))
        )
        similarities = [similar, 2 * (similar - 0.3).relu(), lead, in_context, 3 * (in_context - 0.3).relu()]
        return torch.cat([arrays["matches"], torch.stack(similarities, -1), learned.tanh()], -1), meaning

    def forward(self, batch: Batch) -> Tensor:
        """A score for each reading. Padding gets minus infinity."""
        arrays = batch.arrays
        present = (arrays["word_features"].amax(-1, keepdim=True) > 0).float()
        described = self.drop(torch.cat([self.embedded(arrays["word_features"]), 2 * arrays["nearest"]], -1))
        states, whole = self.reader(batch.words, described @ self.mark / 20)
        words = self.word(torch.cat([self.drop(2 * states), described], -1)) * present
        question = self.question(torch.cat([3 * whole, (words + 9 * (present - 1)).amax(1)], -1)).unsqueeze(1)

        matches, meaning = self.matches(arrays, states, words)
        matches = matches * present.unsqueeze(1)
        alike = _of_parts(
            arrays["phrases"] @ functional.normalize(whole).unsqueeze(-1), arrays["part_phrases"]
        )
        attention = matches[..., 0] + matches[..., 3] + matches[..., 6]
        around = attention @ words / attention.sum(-1, keepdim=True).clamp(min=1)
        features = self.embedded(arrays["part_features"])
        parts = self.part(torch.cat([features, meaning, around, matches.amax(2), 8 * alike], -1))
        parts = self.drop(parts.relu() + self.part_gate(parts) * self.question_gate(question))

        # An operation explains words such as "how many", which match nothing on the screen.
        cues = (self.part_cue(parts) @ self.word_cue(words).mT).unsqueeze(-1) / 4
        explained = functional.softplus(matches @ self.explaining[arrays["roles"]] + cues - 4)
        # Which parts each reading has, so that summing over them is one product of matrices.
        has = torch.zeros(*arrays["parts"].shape[:2], parts.shape[1]).scatter_(2, arrays["parts"], 1.0)
        has[..., 0] = 0
        unexplained = (-has @ explained.flatten(2)).exp().unflatten(2, explained.shape[2:])
        needs, rewards = self.weight(words).chunk(2, -1)
        cost = (unexplained * (functional.softplus(needs) * present).unsqueeze(1)).sum(2)
        gain = (unexplained * (rewards * present).unsqueeze(1)).sum(2)

        hidden = self.reading(torch.cat([cost, gain, self.embedded(arrays["reading_features"])], -1))
        together = self.score((hidden + has @ self.summary(parts) + self.aim(question)).relu())
        # A short way from a word such as "least" to a part such as "lowest", which is quick to learn.
        alone = self.part_score(parts) + features @ self.shortcut(question).mT
        scores = (together + has @ alone).squeeze(-1) - cost.mean(-1)
        return scores.masked_fill(arrays["parts"][..., 0] == 0, -torch.inf)
