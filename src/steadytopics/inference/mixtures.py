"""Each document's expected token assignments under fixed topics, found without sampling.

This is the zeroth-order collapsed variational update (CVB0; Asuncion et al. 2009): the Gibbs
conditional with expected counts in place of sampled ones. A document's result depends on nothing
but its own words.
"""

import numpy as np
from numpy import float32
from scipy.sparse import csr_array

from steadytopics.inference.kernels import kernel, over_rows
from steadytopics.inference.lanes import LANES, aligned_zeros, as_lanes, load, spread, store, total
from steadytopics.inference.tokens import compact

ROUNDS = 40
_SETTLED = 1e-6  # Squared change of a mixture in one round.


def word_probabilities(word_topic: np.ndarray, beta: float) -> np.ndarray:
    """phi, as (words, topics) float32: each column is a topic's distribution over words."""
    totals = word_topic.sum(axis=0, dtype=np.float64) + beta * len(word_topic)
    return (word_topic.astype(float32, copy=False) + float32(beta)) / totals.astype(float32)


def mixtures_of(topic_counts: np.ndarray, alpha: np.ndarray, out: np.ndarray | None = None) -> np.ndarray:
    """theta, as (documents, topics) float32, from each document's tokens in each topic."""
    smoothed = np.add(topic_counts, alpha, out=out, dtype=float32)
    smoothed /= smoothed.sum(axis=1, keepdims=True)
    return smoothed


class Inferrer:
    """Infers documents under `probabilities` (words, topics) and the prior `alpha` (topics,)."""

    def __init__(self, probabilities: np.ndarray, alpha: np.ndarray) -> None:
        self.alpha = alpha.astype(float32)
        self._probabilities = as_lanes(probabilities)

    def __reduce__(self) -> tuple[object, ...]:
        """Built afresh where it arrives, because pickling loses the table's alignment."""
        return Inferrer, (self._probabilities[:, : len(self.alpha)], self.alpha)

    def topic_counts(
        self, counts: csr_array, pull: np.ndarray | None = None, rounds: int = ROUNDS
    ) -> np.ndarray:
        """(documents, topics) expected tokens. `pull`, of the same shape, is added to the prior."""
        counts = compact(counts)
        width = self._probabilities.shape[1]
        result = np.empty((counts.shape[0], len(self.alpha)), float32)
        result[:] = self.alpha if pull is None else self.alpha + pull

        def infer(first: int, last: int) -> None:
            starts = counts.indptr[first : last + 1]
            scratch = aligned_zeros(3 + np.diff(starts).max(initial=0), width, float32)
            _infer(
                starts, counts.indices, counts.data, self._probabilities, rounds, scratch, result[first:last]
            )

        over_rows(infer, counts.indptr * np.int64(10))
        return result

    def mixtures(
        self,
        counts: csr_array,
        pull: np.ndarray | None = None,
        rounds: int = ROUNDS,
        lean: np.ndarray | None = None,
    ) -> np.ndarray:
        """theta for each row. A pull and a lean both move tokens, but only a lean counts in the mixture."""
        if lean is None:
            expected = self.topic_counts(counts, pull, rounds)
        else:
            expected = self.topic_counts(counts, lean if pull is None else lean + pull, rounds)
            expected += lean
        return mixtures_of(expected, self.alpha, out=expected)


@kernel
def _infer(
    starts: np.ndarray,
    words: np.ndarray,
    counts: np.ndarray,
    probabilities: np.ndarray,
    rounds: int,
    scratch: np.ndarray,
    result: np.ndarray,
) -> None:
    """Row d of `result` holds the prior on entry, and the expected counts on return."""
    width = probabilities.shape[1]
    prior, current, following, shares = scratch[0], scratch[1], scratch[2], scratch[3:]
    for document in range(len(result)):
        start, size = starts[document], starts[document + 1] - starts[document]
        length = float32(0)
        for entry in range(size):
            length += float32(counts[start + entry])
            for column in range(0, width, LANES):
                store(shares, entry * width + column, spread(0))
        for topic in range(result.shape[1]):
            prior[topic] = result[document, topic]
            current[topic] = length / float32(result.shape[1])

        for _ in range(rounds):
            for column in range(0, width, LANES):
                store(following, column, spread(0))
            for entry in range(size):
                row, own = words[start + entry] * width, entry * width
                sums = spread(0)
                for column in range(0, width, LANES):
                    others = load(current, column) - load(shares, own + column) + load(prior, column)
                    weights = others * load(probabilities, row + column)
                    store(shares, own + column, weights)
                    sums += weights
                scale, count = spread(float32(1) / total(sums)), spread(float32(counts[start + entry]))
                for column in range(0, width, LANES):
                    share = load(shares, own + column) * scale
                    store(shares, own + column, share)
                    store(following, column, load(following, column) + share * count)
            change = spread(0)
            for column in range(0, width, LANES):
                step = load(following, column) - load(current, column)
                change += step * step
                store(current, column, load(following, column))
            if total(change) <= _SETTLED * length * length:
                break
        for topic in range(result.shape[1]):
            result[document, topic] = current[topic]
