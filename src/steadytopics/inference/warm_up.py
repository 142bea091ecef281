"""Smoothed EM for LDA (Asuncion et al. 2009): it climbs to the nearest mode without random numbers."""

import numpy as np
from numpy import float32, uint64
from scipy.sparse import csr_array

from steadytopics.inference.kernels import kernel, over_rows
from steadytopics.inference.lanes import LANES, aligned_zeros, as_lanes, load, spread, store, total
from steadytopics.inference.mixtures import word_probabilities
from steadytopics.inference.products import sparse_product
from steadytopics.inference.tokens import compact, row_totals
from steadytopics.progress import advance

ALPHA = float32(0.1)
BETA = 0.05
FLOOR = 0.1
ROUNDS = 15


def warmed_up(counts: csr_array, shares: np.ndarray, lean: np.ndarray) -> np.ndarray:
    """(words, topics) expected counts, starting with each document's tokens split by its row of `shares`."""
    by_word = compact(csr_array(counts.T))
    # A floor lets a word join a topic whose first documents lack it.
    shares = float32(1 - FLOOR) * shares + float32(FLOOR / shares.shape[1])
    words, documents = sparse_product(by_word, shares), shares * row_totals(counts).astype(float32)[:, None]
    prior = lean + ALPHA
    for done in range(ROUNDS):
        advance("Finding topics", done, ROUNDS)
        probabilities = word_probabilities(words, BETA)
        documents = _expect(counts, documents + prior, probabilities)
        words = _expect(by_word, probabilities, documents + prior)
    return words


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
