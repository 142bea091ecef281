"""Smoothed EM for LDA (Asuncion et al. 2009): it climbs to the nearest mode without random numbers."""

import numpy as np
from numpy import float32, uint64
from scipy.sparse import csr_array

from steadytopics.inference.kernels import kernel, over_rows
from steadytopics.inference.lanes import LANES, aligned_zeros, as_lanes, load, spread, store, total
from steadytopics.inference.tokens import compact

ALPHA = float32(0.1)
BETA = float32(0.05)


class WarmUp:
    """Expected counts by document and by word, each (rows, topics), for the count matrix `counts`."""

    def __init__(self, counts: csr_array) -> None:
        self._by_document, self._by_word = counts, compact(csr_array(counts.T))

    def begin(self, weights: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Spread each document's tokens over topics in proportion to its row of `weights`."""
        ones = np.ones((self._by_word.shape[0], weights.shape[1]), float32)
        return _expect(self._by_document, weights, ones), _expect(self._by_word, ones, weights)

    def climb(self, documents: np.ndarray, words: np.ndarray, rounds: int) -> tuple[np.ndarray, np.ndarray]:
        for _ in range(rounds):
            probabilities = words + BETA
            probabilities /= probabilities.sum(axis=0)
            documents = _expect(self._by_document, documents + ALPHA, probabilities)
            words = _expect(self._by_word, probabilities, documents + ALPHA)
        return documents, words


def _expect(counts: csr_array, rows: np.ndarray, columns: np.ndarray) -> np.ndarray:
    """Share each count among topics in proportion to `rows[i] * columns[j]`, and sum along each row."""
    topics = rows.shape[1]
    rows, columns = as_lanes(rows), as_lanes(columns)
    expected = aligned_zeros(len(rows), rows.shape[1], float32)

    def share(first: int, last: int) -> None:
        starts = counts.indptr[first : last + 1]
        _share(starts, counts.indices, counts.data, rows[first:last], columns, expected[first:last])

    over_rows(share, counts.indptr)
    return expected[:, :topics]


@kernel
def _share(
    starts: np.ndarray,
    indices: np.ndarray,
    counts: np.ndarray,
    rows: np.ndarray,
    columns: np.ndarray,
    expected: np.ndarray,
) -> None:
    width = rows.shape[1]
    for row in range(len(rows)):
        own = row * width
        for entry in range(uint64(starts[row]), uint64(starts[row + 1])):
            other = indices[entry] * width
            sums = spread(0)
            for lane in range(0, width, LANES):
                sums += load(rows, own + lane) * load(columns, other + lane)
            scale = spread(float32(counts[entry]) / total(sums))
            for lane in range(0, width, LANES):
                store(expected, own + lane, load(expected, own + lane) + load(columns, other + lane) * scale)
        for lane in range(0, width, LANES):
            store(expected, own + lane, load(expected, own + lane) * load(rows, own + lane))
