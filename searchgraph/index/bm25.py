"""Okapi BM25 over weighted fields, held in memory as a sparse matrix."""

from array import array
from collections.abc import Iterable, Sequence
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from samepage_core.english import text

K1 = 0.9
B = 0.75

Scores = NDArray[np.float32]
Rows = NDArray[np.intp]


class Bm25:
    def __init__(self, documents: Iterable[Iterable[tuple[str, float]]]) -> None:
        """Each document is its fields' texts, with the weight of a word in each."""
        self.terms: dict[str, int] = {}
        words: set[str] = set()
        stream, weights, ends = array("i"), array("f"), [0]
        for fields in documents:
            for content, weight in fields:
                words.update(found := text.content_words(content))
                stream.extend([self.terms.setdefault(stem, len(self.terms)) for stem in text.stems(found)])
                weights.extend([weight] * len(found))
            ends.append(len(stream))
        self.words = sorted(word for word in words if word.isalpha())
        self.stream, self.ends, self.size = np.array(stream), np.array(ends), len(ends) - 1
        rows = np.repeat(np.arange(self.size, dtype=np.int32), np.diff(ends))
        self.matrix = sparse.csr_array((np.array(weights), (self.stream, rows)), (len(self.terms), self.size))
        lengths = self.matrix.sum(axis=0)
        if self.matrix.nnz:
            self.matrix.data /= (
                self.matrix.data + K1 * (1 - B + B * lengths / lengths.mean())[self.matrix.indices]
            )

    def _span(self, term: str) -> slice:
        number = self.terms.get(term)
        return slice(0) if number is None else slice(*self.matrix.indptr[number : number + 2])

    def rows_with(self, term: str) -> Rows:
        return self.matrix.indices[self._span(term)]

    def has(self, row: int, term: str) -> bool:
        return self.terms.get(term, -1) in self.stream[self.ends[row] : self.ends[row + 1]]

    def scores(self, terms: Sequence[str]) -> Scores:
        """BM25 as a share of the most that these terms could score, so that queries are comparable."""
        scores, most = np.zeros(self.size, np.float32), 0.0
        for term in dict.fromkeys(terms):
            rows = self.rows_with(term)
            rarity = np.log1p((self.size - len(rows) + 0.5) / (len(rows) + 0.5))
            scores[rows] += rarity * self.matrix.data[self._span(term)]
            most += rarity
        return scores / np.float32(most or 1)

    def phrase_shares(self, terms: Sequence[str], rows: Iterable[int]) -> list[float]:
        """For each row, the share of the query's neighbouring terms that are neighbours there too."""
        pairs = {(self.terms.get(first), self.terms.get(second)) for first, second in pairwise(terms)}
        streams = (self.stream[self.ends[row] : self.ends[row + 1]].tolist() for row in rows)
        return [len(pairs.intersection(pairwise(stream))) / max(len(terms) - 1, 1) for stream in streams]
