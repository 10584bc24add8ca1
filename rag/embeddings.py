"""Text to unit vectors. Only workers and commands call this: the web process never imports torch."""

import threading
from collections import OrderedDict
from collections.abc import Sequence
from functools import cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

from uistate.conf import options

Vectors = NDArray[np.float32]

BATCH = 16
REMEMBERED = 10_000

_loading = threading.Lock()
_remembering = threading.Lock()
_recent: OrderedDict[tuple[str, str], Vectors] = OrderedDict()


def active_model() -> str:
    """The model that searches use."""
    return options().EMBEDDING_MODEL


def indexed_models() -> list[str]:
    """Every model that new text must be embedded with."""
    return [active_model()]


@cache
def _load(name: str) -> Any:
    import torch
    from sentence_transformers import SentenceTransformer

    # Two threads are slower than one on a busy machine.
    torch.set_num_threads(1)
    try:
        return SentenceTransformer(name, device="cpu", local_files_only=True)
    except OSError:
        return SentenceTransformer(name, device="cpu")


def embed(texts: Sequence[str], model: str | None = None) -> Vectors:
    """One row per text. Recently embedded texts are not computed again."""
    name = model or active_model()
    with _remembering:
        found = {text: _recent[name, text] for text in texts if (name, text) in _recent}
    if missing := list(dict.fromkeys(text for text in texts if text not in found)):
        with _loading:
            encoder = _load(name)
        vectors = encoder.encode(
            missing, batch_size=BATCH, normalize_embeddings=True, show_progress_bar=False
        )
        found.update(zip(missing, vectors, strict=True))
    with _remembering:
        for text, vector in found.items():
            _recent[name, text] = vector
            _recent.move_to_end((name, text))
        while len(_recent) > REMEMBERED:
            _recent.popitem(last=False)
    return np.array([found[text] for text in texts], dtype=np.float32)
