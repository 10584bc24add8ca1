"""Answers about a screen without a language model."""

from typing import Any

from ..options import options
from .answering import answer
from .matching import common_vectors
from .readings import Answer
from .suggestions import suggest

__all__ = ["Answer", "answer", "suggest", "warm"]


def warm(**kwargs: Any) -> None:
    common_vectors(options().EMBEDDING_MODEL)
