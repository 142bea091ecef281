"""The Dirichlet priors, fitted to the current sample by Minka's (2000) fixed-point iteration."""

from dataclasses import dataclass

import numpy as np
from scipy.special import digamma, gammaln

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
        flat = np.flatnonzero(table != 0)
        packed, cells = np.unique(flat % table.shape[1] << 32 | table.ravel()[flat], return_counts=True)
        return cls(packed >> 32, packed & 0xFFFFFFFF, cells)

    @classmethod
    def merged(cls, tallies: list["Tally"]) -> "Tally":
        packed, places = np.unique(
            np.concatenate([t.columns << 32 | t.counts for t in tallies]), return_inverse=True
        )
        cells = np.bincount(places, np.concatenate([tally.cells for tally in tallies]))
        return cls(packed >> 32, packed & 0xFFFFFFFF, cells.astype(np.int64))

    def gain(self, function: np.ufunc, prior: np.ndarray) -> np.ndarray:
        """For each column, the sum over its cells of `function(count + prior) - function(prior)`."""
        terms = function(self.counts + prior[self.columns]) - function(prior)[self.columns]
        return np.bincount(self.columns, self.cells * terms, len(prior))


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
