"""The scorer's network. A reading pays for each word of the question that none of its parts explains."""

from collections.abc import Sequence

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from .features import ROLES, Encoded

WIDTH, WORD_WIDTH, FEATURE_WIDTH = 64, 12, 32
SENSES, SENSE_WIDTH = 2, 16
# Of a part and a word: two measures of a match, four similarities, and one for each learned sense.
MATCHES = 6 + SENSES
DROPOUT = 0.1
BAG = 8
FEATURES = ("word_features", "part_features", "reading_features")

Batch = dict[str, Tensor]


def numbered(encoded: Encoded, known: np.ndarray) -> Encoded:
    """With each feature's code replaced by its place in `known`, or by 0 if training never saw it."""
    changes: dict[str, np.ndarray] = {}
    for name in FEATURES:
        codes = getattr(encoded, name)
        places = np.minimum(np.searchsorted(known, codes), len(known) - 1)
        changes[name] = np.where(known[places] == codes, places, 0).astype(np.int32)
    return encoded._replace(**changes)


def batch_of(questions: Sequence[Encoded]) -> Batch:
    batch = {}
    for name, arrays in zip(Encoded._fields, zip(*questions, strict=True), strict=True):
        shape = np.max([array.shape for array in arrays], axis=0)
        padded = np.zeros((len(arrays), *shape), np.float32 if arrays[0].dtype == np.float16 else np.int64)
        for row, array in zip(padded, arrays, strict=True):
            row[tuple(map(slice, array.shape))] = array
        batch[name] = torch.from_numpy(padded)
    return batch


class Network(nn.Module):
    def __init__(self, features: int, dimensions: int) -> None:
        super().__init__()
        self.features = nn.EmbeddingBag(features, FEATURE_WIDTH, mode="sum", padding_idx=0)
        nn.init.normal_(self.features.weight, std=0.05)
        self.word = nn.Linear(dimensions + FEATURE_WIDTH + 2, WIDTH)
        self.context = nn.ModuleList(nn.Conv1d(WIDTH, WIDTH, 3, padding=1) for _ in range(2))
        self.question = nn.Linear(3 * WIDTH, WIDTH)
        self.word_sense = nn.Linear(dimensions, SENSES * SENSE_WIDTH, bias=False)
        self.meaning = nn.Linear(2 * dimensions, SENSES * SENSE_WIDTH, bias=False)
        self.part = nn.Linear(FEATURE_WIDTH + SENSES * SENSE_WIDTH + WIDTH + MATCHES, WIDTH)
        self.part_gate, self.question_gate = nn.Linear(WIDTH, WIDTH), nn.Linear(WIDTH, WIDTH)
        # From the start, a match of any kind explains a word.
        self.explaining = nn.Parameter(1 + 0.5 * torch.randn(len(ROLES), MATCHES, WORD_WIDTH))
        self.part_cue, self.word_cue = nn.Linear(WIDTH, 2 * WORD_WIDTH), nn.Linear(WIDTH, 2 * WORD_WIDTH)
        self.weight = nn.Linear(WIDTH, 2 * WORD_WIDTH)
        self.reading = nn.Linear(2 * WORD_WIDTH + FEATURE_WIDTH, WIDTH)
        self.score, self.part_score = nn.Linear(WIDTH, 1), nn.Linear(WIDTH, 1)
        self.bag = nn.Linear(dimensions, FEATURE_WIDTH, bias=False)

    def drop(self, values: Tensor) -> Tensor:
        """As dropout, with one mask for all of a question's words or parts, which is faster."""
        if not self.training:
            return values
        return values * ((torch.rand(len(values), 1, values.shape[-1]) > DROPOUT) / (1 - DROPOUT))

    def embedded(self, numbers: Tensor) -> Tensor:
        return self.features(numbers.flatten(0, 1)).unflatten(0, numbers.shape[:2])

    def words(self, batch: Batch, own: Tensor, features: Tensor, present: Tensor) -> tuple[Tensor, Tensor]:
        """Each word in its context, and the question as a whole."""
        described = [self.drop(torch.cat([3 * own, features], -1)), 2 * batch["nearest"]]
        words = self.word(torch.cat(described, -1)) * present
        for layer in self.context:
            words = (words + self.drop(layer(words.transpose(1, 2)).transpose(1, 2).relu())) * present
        pooled = [(words + 9 * (present - 1)).amax(1), words.sum(1) / 4, words[:, 0]]
        return words, self.question(torch.cat(pooled, -1))

    def matches(self, batch: Batch, vectors: Tensor) -> tuple[Tensor, Tensor]:
        """How each part bears on each word, and what each part means."""
        own, theirs = (
            vectors[batch["word_ids"]],
            [vectors[batch[name]] for name in ("part_word_ids", "sample_ids")],
        )
        similar, sampled = (torch.einsum("bpkd,btd->bpkt", each, own).amax(2) for each in theirs)
        # Being the nearest of all says more than the distance does.
        lead = (1 + 8 * (similar - batch["nearest"][:, None, :, 0])).clamp(0, 1) * similar
        means = torch.cat([functional.normalize(each.sum(2), dim=-1) for each in theirs], -1)
        meaning, senses = self.meaning(self.drop(3 * means)), self.word_sense(self.drop(3 * own))
        learned = torch.einsum(
            "bpsd,btsd->bpts", *(each.unflatten(-1, (SENSES, -1)) for each in (meaning, senses))
        )
        similarities = torch.stack([similar, 2 * (similar - 0.3).relu(), lead, sampled], -1)
        return torch.cat([batch["matches"], similarities, learned.tanh()], -1), meaning

    def forward(self, batch: Batch, vectors: Tensor) -> Tensor:
        """A score for each reading. Padding gets minus infinity."""
        present = (batch["word_features"].amax(-1, keepdim=True) > 0).float()
        own, word_features = vectors[batch["word_ids"]], self.embedded(batch["word_features"])
        part_features = self.embedded(batch["part_features"])
        words, question = self.words(batch, own, word_features, present)
        matches, meaning = self.matches(batch, vectors)
        matches = matches * present.unsqueeze(1)
        attention = matches[..., 0] + matches[..., 3]
        around = attention @ words / attention.sum(-1, keepdim=True).clamp(min=1)
        parts = self.part(torch.cat([part_features, meaning, around, matches.amax(2)], -1))
        parts = self.drop(parts.relu() + self.part_gate(parts) * self.question_gate(question).unsqueeze(1))
        # An operation explains words such as "how many", which match nothing on the screen.
        cues = (self.part_cue(parts) @ self.word_cue(words).transpose(1, 2)).unsqueeze(-1) / 4
        explained = functional.softplus(matches @ self.explaining[batch["roles"]] + cues - 3)
        # Which parts each reading has, so that summing over them is one product of matrices.
        has = torch.zeros(*batch["parts"].shape[:2], parts.shape[1]).scatter_(2, batch["parts"], 1.0)
        has[..., 0] = 0
        unexplained = (-has @ explained.flatten(2)).exp().unflatten(2, explained.shape[2:])
        needs, rewards = (self.weight(words) * present).unsqueeze(1).chunk(2, -1)
        cost = (unexplained * functional.softplus(needs) * present.unsqueeze(1)).sum(2)
        gain = ((1 - unexplained) * rewards).sum(2)
        hidden = self.reading(torch.cat([cost, gain, self.embedded(batch["reading_features"])], -1))
        summed = has @ parts
        scores = self.score((hidden + summed + question.unsqueeze(1)).relu()) + self.part_score(summed)
        # A short way from a word such as "least" to a part such as "lowest", which is quick to learn.
        bag = self.drop((word_features + self.bag(own)).sum(1, keepdim=True) / BAG)
        scores = scores + has @ (part_features @ bag.transpose(1, 2))
        return (scores.squeeze(-1) - cost.mean(-1)).masked_fill(batch["parts"][..., 0] == 0, -torch.inf)
