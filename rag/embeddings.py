"""Text to unit vectors. Only workers and commands call this: the web process never imports torch."""

import os
import threading
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from typing import TYPE_CHECKING

import numpy as np
from cachetools import TTLCache
from numpy.typing import NDArray

from samepage_core.services.expiring import Expiring

from .models import EmbeddingModel
from .options import options

if TYPE_CHECKING:
    from sentence_transformers import SentenceTransformer

Vectors = NDArray[np.float32]

BATCH = 16
BULK_BATCH = 64
# For how long a worker's memory may hold a user's text, which they may have erased.
KEPT_SECONDS = 600

_loading = threading.Lock()
_recent: Expiring[tuple[str, str], Vectors] = Expiring(TTLCache(10_000, KEPT_SECONDS))
_encoders: dict[str, "SentenceTransformer"] = {}


def active_model() -> str:
    """The model that searches use."""
    return indexed_models()[0]


def indexed_models() -> list[str]:
    """Every model that new text must be embedded with, the active one first."""
    roles = dict(EmbeddingModel.objects.values_list("role", "name"))
    return [roles.pop(EmbeddingModel.Role.ACTIVE, options().EMBEDDING_MODEL), *roles.values()]


def _encoder(name: str) -> "SentenceTransformer":
    # Looked up before the lock, so that downloading a new model does not stall the loaded one.
    if name not in _encoders:
        with _loading:
            if name not in _encoders:
                _encoders[name] = _load(name)
    return _encoders[name]


def has_bfloat16() -> bool:
    """It is three times as fast where the processor has it, and far slower where it is emulated."""
    import torch

    return bool(torch.cpu.get_capabilities().get("avx512_bf16"))


def _load(name: str) -> "SentenceTransformer":
    # torch keeps a compiled kernel for each shape of batch that it meets: by default, over 500 MB of them.
    for cache_size in ("ONEDNN_PRIMITIVE_CACHE_CAPACITY", "LRU_CACHE_CAPACITY"):
        os.environ.setdefault(cache_size, "64")

    import torch
    from sentence_transformers import SentenceTransformer
    from transformers.utils.logging import disable_progress_bar

    disable_progress_bar()
    # Two threads are slower than one on a busy machine.
    torch.set_num_threads(1)
    dtype = torch.bfloat16 if has_bfloat16() else torch.float32
    load = partial(SentenceTransformer, name, device="cpu", model_kwargs={"dtype": dtype})
    try:
        return load(local_files_only=True)
    except OSError:
        return load()


def _encode(model: str, texts: Sequence[str]) -> Vectors:
    vectors = _encoder(model).encode(list(texts), batch_size=BATCH, show_progress_bar=False)
    return vectors / np.linalg.norm(vectors, axis=1, keepdims=True)


def embed(texts: Sequence[str], model: str | None = None) -> Vectors:
    """One row per text. Recently embedded texts are not computed again.

    Name the model when the vectors are stored or compared with stored ones. Without a name, the
    configured model is used, which a migration leaves alone.
    """
    name = model or options().EMBEDDING_MODEL
    found = {text: vector for text in texts if (vector := _recent.get((name, text))) is not None}
    if missing := list(dict.fromkeys(text for text in texts if text not in found)):
        found.update(zip(missing, _encode(name, missing), strict=True))
        for text in missing:
            _recent.put((name, text), found[text].copy())
    return np.array([found[text] for text in texts], dtype=np.float32)


def embed_many(texts: Sequence[str], model: str, threads: int = 1) -> Iterator[tuple[list[str], Vectors]]:
    """Batches of texts with their vectors, in any order, leaving the memory of recent texts alone."""
    # Texts of like length share a batch, so that little time goes into padding.
    ordered = sorted(texts, key=len)
    batches = [ordered[start : start + BULK_BATCH] for start in range(0, len(ordered), BULK_BATCH)]
    with ThreadPoolExecutor(threads) as pool:
        yield from zip(batches, pool.map(partial(_encode, model), batches), strict=True)
