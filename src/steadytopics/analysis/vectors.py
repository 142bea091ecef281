"""Documents and words as vectors over the topics (Cai et al. 2016), and which of them lie close."""

import numpy as np
from numpy import float32
from numpy.typing import ArrayLike
from scipy.sparse import csr_array

from steadytopics.errors import SteadyTopicsError
from steadytopics.stability.state import State, has_words

DEFAULT_KIND = "blend"
KINDS = (DEFAULT_KIND, "proportions", "sums", "unit-proportions", "unit-sums")


def probability_sums(counts: csr_array, probabilities: np.ndarray) -> np.ndarray:
    """s_k(d) = sum over words w of p_k(w) log(1 + f(w, d)); `probabilities` is (words, topics)."""
    return _log_counts(counts) @ probabilities


def word_vectors(probabilities: np.ndarray) -> np.ndarray:
    """(p_1(w), ..., p_K(w)) for each word w, at unit length."""
    return unit_rows(probabilities)


class VectorSpace:
    """Turns documents into vectors under one version of a model."""

    def __init__(self, state: State) -> None:
        self._state = state

    def vectors(
        self, kind: str, counts: csr_array | None = None, mixtures: np.ndarray | None = None
    ) -> np.ndarray:
        """(documents, dimensions) float32, for the model's own documents unless `counts` gives others."""
        if counts is None:
            counts, mixtures = self._state.tokens.counts, self._state.mixtures
        elif mixtures is None:
            mixtures = self._state.inferrer.mixtures(counts)
        match kind:
            case "blend":
                return np.sqrt(self.vectors("proportions", counts, mixtures))
            case "proportions":
                return mixtures * has_words(counts)[:, None]
            case "sums":
                return probability_sums(counts, self._state.probabilities)
            case "unit-proportions" | "unit-sums":
                return unit_rows(self.vectors(kind.removeprefix("unit-"), counts, mixtures))
        raise SteadyTopicsError(f"There is no kind of vector {kind!r}. Choose from {', '.join(KINDS)}.")


def row_lengths(vectors: np.ndarray) -> np.ndarray:
    return np.sqrt(np.einsum("ij,ij->i", vectors, vectors))


def unit_rows(vectors: np.ndarray) -> np.ndarray:
    """Each row at length one. Rows of zeros stay so."""
    lengths = row_lengths(vectors)
    return vectors / np.where(lengths > 0, lengths, 1)[:, None]


def nearest(
    vectors: np.ndarray,
    query: np.ndarray,
    count: int,
    exclude: ArrayLike | None = None,
    *,
    lengths: np.ndarray | None = None,
) -> tuple[np.ndarray, np.ndarray]:
    """The `count` rows with the highest cosine to `query`, best first, and those cosines.

    A vector of zeros is near nothing. `exclude` is a row, several rows or a mask. To ask many questions
    of the same vectors, keep their `row_lengths` and pass them as `lengths`.
    """
    if count < 1:
        raise SteadyTopicsError(f"Cannot list the {count} nearest. Ask for at least one.")
    scales = (row_lengths(vectors) if lengths is None else lengths) * row_lengths(query[None])
    if exclude is not None and np.size(exclude):
        scales[np.asarray(exclude)] = 0
    rows = np.flatnonzero(scales)
    # Unlike BLAS, einsum rounds a row alike wherever it stands.
    cosines = np.einsum("ij,j->i", vectors, query.astype(vectors.dtype))[rows] / scales[rows]
    best = highest(cosines, count)
    return rows[best], cosines[best].clip(-1, 1)


def highest(scores: np.ndarray, count: int) -> np.ndarray:
    """Where the `count` highest scores are, best first. Of equal scores the earlier wins."""
    least = np.partition(scores, -count)[-count] if 0 < count < len(scores) else -np.inf
    contenders = np.flatnonzero(scores >= least)
    return contenders[np.argsort(-scores[contenders], kind="stable")[:count]]


def _log_counts(counts: csr_array) -> csr_array:
    return csr_array((np.log1p(counts.data, dtype=float32), counts.indices, counts.indptr), counts.shape)
