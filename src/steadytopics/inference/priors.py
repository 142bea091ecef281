"""The Dirichlet priors, fitted to the current sample by Minka's (2000) fixed-point iteration."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy.special import digamma, gammaln

from steadytopics.inference.kernels import kernel

_SMALL = 64
_STEPS = 8
_ALPHA_RANGE = (1e-3, 10.0)
_BETA_RANGE = (1e-3, 1.0)


@dataclass(frozen=True)
class Priors:
    alpha: np.ndarray  # (topics,) float32, on each document's mixture
    beta: float  # on each topic's words
    fit_alpha: bool = True
    fit_beta: bool = True

    @classmethod
    def initial(cls, topics: int, alpha: float | None = None, beta: float | None = None) -> "Priors":
        """A prior that is given stays fixed; one left as None is fitted."""
        return cls(np.full(topics, alpha or 0.1, np.float32), beta or 0.01, alpha is None, beta is None)


@dataclass(frozen=True)
class Tally:
    """A table of counts reduced to what a Dirichlet-multinomial's likelihood depends on.

    All integers, so tallies of separate sets of rows add up to the same figures in any order.
    """

    columns: np.ndarray
    counts: np.ndarray
    cells: np.ndarray  # How many cells of that column hold that count.

    @classmethod
    def of(cls, table: np.ndarray) -> "Tally":
        small, large = np.zeros((_SMALL, table.shape[1]), np.int64), np.empty(table.size, np.int64)
        large = large[: _sort_cells(np.ascontiguousarray(table, np.int32), small, large)]
        counts, columns = np.nonzero(small[1:])
        cells = [small[counts + 1, columns], np.ones_like(large)]
        return cls._gathered([columns << 32 | counts + 1, large], cells)

    @classmethod
    def merged(cls, tallies: Sequence["Tally"]) -> "Tally":
        return cls._gathered([t.columns << 32 | t.counts for t in tallies], [t.cells for t in tallies])

    @classmethod
    def _gathered(cls, packed: list[np.ndarray], cells: list[np.ndarray]) -> "Tally":
        distinct, places = np.unique(np.concatenate(packed), return_inverse=True)
        sums = np.bincount(places, np.concatenate(cells)).astype(np.int64)
        return cls(distinct >> 32, distinct & 0xFFFFFFFF, sums)

    def gain(self, function: np.ufunc, prior: np.ndarray) -> np.ndarray:
        """For each column, the sum over its cells of `function(count + prior) - function(prior)`."""
        terms = function(self.counts + prior[self.columns]) - function(prior)[self.columns]
        return np.bincount(self.columns, self.cells * terms, len(prior))


@kernel
def _sort_cells(table: np.ndarray, small: np.ndarray, large: np.ndarray) -> int:
    """Count the small cells by count and column, list the large ones, and return how many those are."""
    listed = 0
    for row in range(len(table)):
        for column in range(table.shape[1]):
            count = np.uint32(table[row, column])
            if count < _SMALL:
                small[count, column] += 1
            else:
                large[listed] = column << 32 | count
                listed += 1
    return listed


@dataclass(frozen=True)
class Evidence:
    """What one sample says about the priors."""

    document_topic: Tally
    lengths: Tally
    word_topic: Tally
    sizes: Tally
    words: int

    def _gains(self, function: np.ufunc, alpha: np.ndarray, beta: float) -> tuple[np.ndarray, ...]:
        return (
            self.document_topic.gain(function, alpha),
            self.lengths.gain(function, alpha.sum(keepdims=True)).sum(),
            self.word_topic.gain(function, np.array([beta])).sum(),
            self.sizes.gain(function, np.array([beta * self.words])).sum(),
        )

    def log_likelihood(self, priors: Priors) -> float:
        """log p(words, assignments), per token."""
        cells, lengths, words, sizes = self._gains(gammaln, priors.alpha.astype(float), priors.beta)
        return float((cells.sum() - lengths + words - sizes) / (self.sizes.counts @ self.sizes.cells))

    def fitted(self, priors: Priors) -> Priors:
        alpha, beta = priors.alpha.astype(float), priors.beta
        for _ in range(_STEPS):
            cells, lengths, words, sizes = self._gains(digamma, alpha, beta)
            if priors.fit_alpha and lengths:
                alpha = np.clip(alpha * cells / lengths, *_ALPHA_RANGE)
            if priors.fit_beta:
                beta = float(np.clip(beta * words / (self.words * sizes), *_BETA_RANGE))
        # Rounding to float32 hides last-digit differences between maths libraries.
        return Priors(alpha.astype(np.float32), float(np.float32(beta)), priors.fit_alpha, priors.fit_beta)
