"""Where some documents lie: by their words, their words' contexts, and their embeddings if they have any."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy import float32
from scipy.sparse import csr_array

from steadytopics.geometry.contexts import AXES, context_sums, topical_weights, word_contexts, wording
from steadytopics.geometry.neighbours import nearest_neighbours, neighbourhoods, smoothed
from steadytopics.inference.products import products, sparse_product, unit_rows
from steadytopics.inference.tokens import Tokens
from steadytopics.inference.weighting import mean_embedding, meanings, weighted

MOST_DOCUMENTS = 50_000
MOST_TOKENS = 3_000_000
NEIGHBOURS = 12
SMOOTHING_ROUNDS = 4
OWN_PART = 0.3  # Of a smoothed point, which is the document's own vector.
# In a vector, beside a meaning of length one:
CONTEXT_LENGTH = 0.5
# In an affinity, beside words of length one:
CONTEXT_IN_AFFINITY = 0.15
MEANING_IN_AFFINITY, MORE_FOR_ONE_WORD = 0.6, 3.2  # The fewer words the texts have, the more meaning counts.


@dataclass(frozen=True)
class Space:
    """All three have a row of unit length for each document, or of zeros if it has nothing to go by."""

    words: csr_array
    contexts: np.ndarray
    meanings: np.ndarray

    @classmethod
    def of(cls, tokens: Tokens, word_keys: np.ndarray, groups: int = 0) -> "Space":
        """The more `groups` are to be told apart, the more axes that takes, up to what the documents bear."""
        axes = min(max(AXES, groups // 3), max(groups, round(1.2 * len(tokens) ** 0.5)))
        words = weighted(tokens.counts, topical_weights(tokens.counts, word_keys, axes))
        contexts = context_sums(words, word_contexts(words, wording(words, word_keys, axes)))
        return cls(words, contexts, meanings(tokens.embeddings, mean_embedding(tokens.embeddings)))

    def __len__(self) -> int:
        return len(self.contexts)

    @cached_property
    def vectors(self) -> np.ndarray:
        return blended(self.contexts, self.meanings)

    def points(self, most: int) -> np.ndarray:
        """The first `most` vectors, each drawn towards its neighbours. These are what groups are made of."""
        vectors = self.vectors[:most]
        neighbours = nearest_neighbours(vectors, min(NEIGHBOURS, max(1, len(vectors) // 16)))
        drawn = smoothed(vectors, neighbourhoods(neighbours), SMOOTHING_ROUNDS)
        return unit_rows(float32(OWN_PART) * vectors + float32(1 - OWN_PART) * drawn)

    def affinities(self, members: csr_array) -> np.ndarray:
        """(documents, groups): the cosine with each group's centre, leaving the document itself out of it.

        `members` is (groups, documents), with each document's weight in each centre. Affinities go mostly by
        the words themselves, so they tell apart subjects that contexts blur.
        """
        dense, own = self._dense, members.T.toarray()
        word_sums, dense_sums = (members @ self.words).toarray(), sparse_product(members, dense)
        inner = sparse_product(self.words, word_sums.T) + products(dense, dense_sums)
        centre_squares = np.square(word_sums).sum(axis=1) + np.square(dense_sums).sum(axis=1)
        squares = (self.words.power(2).sum(axis=1) + np.square(dense).sum(axis=1))[:, None]
        rest_squares = centre_squares - 2 * own * inner + own * own * squares
        return (inner - own * squares) / np.sqrt(np.maximum(rest_squares * squares, float32(1e-3)))

    @cached_property
    def _dense(self) -> np.ndarray:
        meaning = MEANING_IN_AFFINITY + MORE_FOR_ONE_WORD / max(1, np.median(np.diff(self.words.indptr)))
        return np.hstack([float32(CONTEXT_IN_AFFINITY) * self.contexts, float32(meaning) * self.meanings])


def blended(contexts: np.ndarray, meaning: np.ndarray) -> np.ndarray:
    """One vector for each document, from its context sums and its meaning."""
    return (
        unit_rows(np.hstack([meaning, float32(CONTEXT_LENGTH) * contexts])) if meaning.shape[1] else contexts
    )


def sample_of(tokens: Tokens, rows: np.ndarray, part: float = 1) -> np.ndarray:
    """The first of `rows`, as many as fill that `part` of a space."""
    fitting = np.searchsorted(np.cumsum(tokens.lengths[rows]), part * MOST_TOKENS) + 1
    return rows[: min(fitting, int(part * MOST_DOCUMENTS))]
