"""Documents and words as vectors over the topics (Cai et al. 2016), and which of them lie close.

Dense products go through `einsum`, because BLAS may round differently at another thread count.
"""

from functools import cached_property

import numpy as np
from numpy.typing import ArrayLike
from scipy.sparse import csr_array

from steadytopics.errors import SteadyTopicsError
from steadytopics.geometry.contexts import AXES, context_sums, topical_weights, word_contexts, wording
from steadytopics.geometry.space import blended, sample_of
from steadytopics.inference.noise import position_keys
from steadytopics.inference.products import highest, row_lengths, unit_rows
from steadytopics.inference.tokens import document_frequencies, readable
from steadytopics.inference.weighting import log_counts, mean_embedding, meanings, weighted
from steadytopics.stability.state import State

DEFAULT_KIND = "context-sums"
KINDS = (DEFAULT_KIND, "proportions", "sums", "unit-proportions", "unit-sums")

_DOUBTED_DOCUMENTS = 2  # A word in this many documents counts as half as near as it looks.


def probability_sums(counts: csr_array, probabilities: np.ndarray) -> np.ndarray:
    """s_k(d) = sum over words w of p_k(w) log(1 + f(w, d)); `probabilities` is (words, topics)."""
    return log_counts(counts) @ probabilities


class VectorSpace:
    """Turns documents into vectors under one version of a model."""

    def __init__(self, state: State) -> None:
        self._state = state

    def vectors(
        self, kind: str, counts: csr_array | None = None, embeddings: np.ndarray | None = None
    ) -> np.ndarray:
        """(documents, dimensions) float32, for the model's own documents unless `counts` gives others."""
        tokens, own = self._state.tokens, counts is None
        counts, embeddings = (tokens.counts, tokens.embeddings) if counts is None else (counts, embeddings)
        match kind:
            case "context-sums":
                word_weights, contexts, mean = self._contexts
                sums = context_sums(weighted(counts, word_weights), contexts)
                return sums if embeddings is None else blended(sums, meanings(embeddings, mean))
            case "proportions":
                mixtures = self._state.mixtures if own else self._state.infer(counts, embeddings)[0]
                return mixtures * readable(counts, embeddings)[:, None]
            case "sums":
                return probability_sums(counts, self._state.probabilities)
            case "unit-proportions" | "unit-sums":
                return unit_rows(
                    self.vectors(kind.removeprefix("unit-"), None if own else counts, embeddings)
                )
        raise SteadyTopicsError(f"There is no kind of vector {kind!r}. Choose from {', '.join(KINDS)}.")

    def nearest_words(self, word: int, count: int) -> tuple[np.ndarray, np.ndarray]:
        """The words used in documents most like those of `word`, best first, and how alike.

        Cosines are discounted for rare words, or the list would be names and misspellings that happened
        to appear beside it.
        """
        contexts = self._contexts[1]
        discounts = 1 + _DOUBTED_DOCUMENTS / np.maximum(document_frequencies(self._state.tokens.counts), 1)
        return nearest(contexts, contexts[word], count, word, lengths=row_lengths(contexts) * discounts)

    @cached_property
    def _contexts(self) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """Each word's weight and context, and the mean embedding.

        Documents are described by their mixtures and by the main axes of their wording, which keep apart
        what too few topics would lump together.
        """
        tokens = self._state.tokens
        rows = sample_of(tokens, tokens.distinct())
        counts, word_keys = tokens.counts[rows], position_keys(tokens.counts.shape[1])
        word_weights = topical_weights(counts, word_keys, AXES)
        weights = weighted(counts, word_weights)
        descriptions = np.hstack([self._state.mixtures[rows], wording(weights, word_keys, AXES)])
        return word_weights, word_contexts(weights, descriptions), mean_embedding(tokens.embeddings[rows])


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
