"""The trained scorer: a probability for each reading of a question."""

import json
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import numpy as np
import torch

from .features import Encoded
from .network import Network, batch_of, numbered
from .vectors import Vectors

WEIGHTS = Path(__file__).with_name("weights.npz")
# The features' vectors are most of a network, so they are stored as whole multiples of this.
FEATURE_STEP = 1 / 64


@dataclass
class Scorer:
    """Several networks vote, because where they disagree is where one alone would be sure and wrong."""

    vectors: Vectors
    known_features: np.ndarray
    networks: list[Network]
    # By route, the terms that its examples use. Any other word of a message is its topic.
    routes: dict[str, list[str]]

    @torch.inference_mode()
    def probabilities(self, encoded: Encoded) -> list[float]:
        batch, rows = batch_of([numbered(encoded, self.known_features)]), torch.from_numpy(self.vectors.rows)
        votes = [network(batch, rows)[0].softmax(0) for network in self.networks]
        return torch.stack(votes).mean(0).tolist()

    def save(self, path: Path) -> None:
        arrays = {"vectors": self.vectors.stored, "features": self.known_features}
        for name, weight in torch.nn.ModuleList(self.networks).state_dict().items():
            if name.endswith("features.weight"):
                arrays[name] = (weight / FEATURE_STEP).round().clamp(-127, 127).numpy().astype(np.int8)
            else:
                arrays[name] = weight.half().numpy()
        notes = json.dumps({"words": self.vectors.words, "routes": self.routes})
        with path.open("wb") as file:
            np.savez_compressed(file, allow_pickle=False, notes=np.array(notes.encode()), **arrays)


@cache
def load() -> Scorer:
    with np.load(WEIGHTS) as file:
        arrays = dict(file)
    notes, known = json.loads(arrays.pop("notes").item()), arrays.pop("features")
    vectors = Vectors(notes["words"], arrays.pop("vectors"))
    weights = {
        name: torch.from_numpy(array * FEATURE_STEP if array.dtype == np.int8 else array)
        for name, array in arrays.items()
    }
    networks = [Network(len(known), vectors.rows.shape[1]) for _ in {name.split(".")[0] for name in weights}]
    torch.nn.ModuleList(networks).eval().load_state_dict(weights)
    return Scorer(vectors, known, networks, notes["routes"])
