"""Word vectors, distilled once from the model, so that linking a screen's words waits for no embedding."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from ..tables.terms import term_of

UNKNOWN = 0


class Vectors:
    """Row 0 is for unknown words. A word that is missing borrows the vector of another with its stem."""

    def __init__(self, words: Sequence[str], rows: NDArray[np.int8]) -> None:
        self.words, self.stored = list(words), rows
        self.rows = rows.astype(np.float32)
        self.rows /= np.maximum(np.linalg.norm(self.rows, axis=1, keepdims=True), 1)
        self.ids = {word: row for row, word in enumerate(words) if row}
        self.by_term = {term_of(word): row for word, row in reversed(self.ids.items())}

    def id_of(self, word: str) -> int:
        return self.ids.get(word) or self.by_term.get(term_of(word), UNKNOWN)
