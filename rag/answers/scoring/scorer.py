"""The trained scorer: a probability for each reading of a question."""

import json
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import numpy as np
import torch
from torch import nn

from ..vectors import Vectors
from .features import Encoded
from .network import Network, batch_of, numbered
from .reader import embed

WEIGHTS = Path(__file__).with_name("weights.npz")
# A weight is stored as so many steps of its row's scale at most, which keeps the file under 5 MB.
STEPS = 63


@dataclass
class Scorer:
    vectors: Vectors
    known_features: np.ndarray
    # Where they disagree, neither's reading is likely enough to be stated.
    networks: nn.ModuleList
    # By route, the terms that its examples use. Any other word of a message is its topic.
    routes: dict[str, list[str]]

    @torch.inference_mode()
    def probabilities(self, encoded: Encoded) -> list[float]:
        batch = batch_of([numbered(encoded, self.known_features)], embed)
        return torch.stack([network(batch)[0].softmax(0) for network in self.networks]).mean(0).tolist()

    def save(self, path: Path) -> None:
        arrays = {"vectors": self.vectors.stored, "known": self.known_features}
        for name, weight in self.networks.state_dict().items():
            scale = (weight.abs().amax(-1, keepdim=True) / STEPS).clamp(min=1e-4).half()
            arrays |= {name: (weight / scale).round().to(torch.int8).numpy(), f"{name}.scale": scale.numpy()}
        notes = json.dumps(
            {"words": self.vectors.words, "routes": self.routes, "networks": len(self.networks)}
        )
        with path.open("wb") as file:
            np.savez_compressed(file, allow_pickle=False, notes=np.array(notes.encode()), **arrays)


@cache
def load() -> Scorer:
    with np.load(WEIGHTS) as file:
        arrays = dict(file)
    notes, known = json.loads(arrays.pop("notes").item()), arrays.pop("known")
    vectors = Vectors(notes["words"], arrays.pop("vectors"))
    networks = nn.ModuleList(Network(len(known), vectors.rows) for _ in range(notes["networks"]))
    weights = {name: arrays[name] * arrays[f"{name}.scale"] for name in networks.state_dict()}
    networks.load_state_dict({name: torch.from_numpy(weight) for name, weight in weights.items()})
    return Scorer(vectors, known, networks.eval(), notes["routes"])
