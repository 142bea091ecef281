"""Documents and words as vectors over the topics (Cai et al. 2016), and which of them lie close.

Dense products go through `einsum`, because BLAS may round differently at another thread count.
"""

from functools import cached_property

import numpy as np
from numpy import float32
from numpy.typing import ArrayLike
from scipy.sparse import csr_array, diags_array

from steadytopics.errors import SteadyTopicsError
from steadytopics.inference.factorisation import hashed_factor
from steadytopics.inference.tokens import document_frequencies
from steadytopics.stability.state import State, has_words

DEFAULT_KIND = "context-sums"
KINDS = (DEFAULT_KIND, "proportions", "sums", "unit-proportions", "unit-sums")

AXES = 32  # What context sums have beyond one dimension for each topic.
AXIS_ROUNDS = 6
AXIS_DOCUMENTS = 20_000
_ADDED_DOCUMENTS = 5  # To each word's frequency, so that the very rarest do not outweigh the rest.
_DOUBTED_DOCUMENTS = 2  # A word in this many documents counts as half as near as it looks.


def probability_sums(counts: csr_array, probabilities: np.ndarray) -> np.ndarray:
    """s_k(d) = sum over words w of p_k(w) log(1 + f(w, d)); `probabilities` is (words, topics)."""
    return _log_counts(counts) @ probabilities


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
            case "context-sums":
                return unit_rows(probability_sums(counts, self._word_contexts))
            case "proportions":
                return mixtures * has_words(counts)[:, None]
            case "sums":
                return probability_sums(counts, self._state.probabilities)
            case "unit-proportions" | "unit-sums":
                return unit_rows(self.vectors(kind.removeprefix("unit-"), counts, mixtures))
        raise SteadyTopicsError(f"There is no kind of vector {kind!r}. Choose from {', '.join(KINDS)}.")

    def nearest_words(self, word: int, count: int) -> tuple[np.ndarray, np.ndarray]:
        """The words used in documents most like those of `word`, best first, and how alike.

        Cosines are discounted for rare words, or the list would be names and misspellings that happened
        to appear beside it.
        """
        contexts = self._word_contexts
        discounts = 1 + _DOUBTED_DOCUMENTS / np.maximum(document_frequencies(self._state.tokens.counts), 1)
        return nearest(contexts, contexts[word], count, word, lengths=row_lengths(contexts) * discounts)

    @cached_property
    def _word_contexts(self) -> np.ndarray:
        tokens = self._state.tokens
        # One copy of each text, in an order that depends on content alone.
        rows = np.unique(tokens.keys, return_index=True)[1]
        rows = rows[has_words(tokens.counts)[rows]]
        return word_contexts(tokens.counts[rows], self._state.mixtures[rows])


def word_contexts(counts: csr_array, mixtures: np.ndarray) -> np.ndarray:
    """(words, topics + AXES): how the documents that use each word differ from the average one.

    Summed in place of p_k(w), these put a document among those that share its words. Documents are
    described by their mixtures and by the main axes of their wording, which keep apart what too few
    topics would lump together.
    """
    rarity = (document_frequencies(counts) + _ADDED_DOCUMENTS).astype(float32) ** -0.5
    weights = _log_counts(counts) @ diags_array(rarity)
    weights = diags_array(weights.power(2).sum(axis=1) ** -0.5) @ weights
    wording = unit_rows(_centred(weights @ _main_axes(weights[:AXIS_DOCUMENTS])))
    return rarity[:, None] * (weights.T @ _centred(np.hstack([mixtures, wording])))


def _main_axes(weights: csr_array) -> np.ndarray:
    """(words, AXES): the directions in which documents vary most, by subspace iteration.

    Documents return to unit length in each round, or a few near-copies could take an axis for themselves.
    """
    axes = hashed_factor(np.arange(weights.shape[1], dtype=np.uint64), AXES) - float32(0.5)
    positions = _centred(weights @ axes)
    for _ in range(AXIS_ROUNDS):
        axes = weights.T @ unit_rows(positions)
        positions = _centred(weights @ axes)
        whitening = _whitening(positions)
        positions = np.einsum("ij,jk->ik", positions, whitening)
    return np.einsum("ij,jk->ik", axes, whitening)


def _whitening(positions: np.ndarray) -> np.ndarray:
    """The matrix that makes the columns orthonormal while turning them least."""
    variances, directions = np.linalg.eigh(np.einsum("ij,ik->jk", positions, positions, dtype=float))
    real = variances > 1e-8 * variances[-1]  # A tiny collection has fewer directions than there are axes.
    return (directions[:, real] / np.sqrt(variances[real]) @ directions[:, real].T).astype(float32)


def _centred(vectors: np.ndarray) -> np.ndarray:
    return vectors - (vectors.sum(axis=0, dtype=float) / max(len(vectors), 1)).astype(float32)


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
