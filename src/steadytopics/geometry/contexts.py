"""Context sums: probability sums (Cai et al. 2016) with each word's context in place of its probabilities.

A word's context says how the documents that use it differ from the average one. Summing contexts puts a
document among those that share its subject, even if they share none of its words.
"""

import numpy as np
from numpy import float32
from scipy.sparse import csr_array

from steadytopics.inference.noise import uniform
from steadytopics.inference.products import centred, products, row_lengths, sparse_product, unit_rows
from steadytopics.inference.weighting import rarities, weighted

AXES = 32
AXIS_ROUNDS = 7
# A text of four words is mostly alike with itself, so every common word would take an axis of its own.
# Discounting this much of a word's likeness to itself leaves the axes to words that keep company.
SELF_DISCOUNT = 0.9
STRENGTH_POWER = 0.6  # At 0 all axes count alike, and at 1 the first few drown the rest.
TOPICALITY_POWER = 0.7
_LEAST_AGREEMENT = 0.003


def topical_weights(counts: csr_array, word_keys: np.ndarray, axes: int) -> np.ndarray:
    """A weight for each word: high if it is rare, and if the documents that use it are alike in wording.

    "Hockey" and "thanks" are equally common, but only one of them says what a post is about.
    """
    rarity = rarities(counts)
    weights = weighted(counts, rarity)
    contexts = word_contexts(weights, wording(weights, word_keys, axes))
    # The squared length of a sum of unit vectors, less each one's own square, is the sum of their cosines.
    cosines = np.maximum(np.square(row_lengths(contexts)) - weights.power(2).sum(axis=0), 0)
    agreement = cosines / np.maximum(np.square(weights.sum(axis=0)), 1e-9) + _LEAST_AGREEMENT
    return (rarity * agreement ** (TOPICALITY_POWER / 2)).astype(float32)


def word_contexts(weights: csr_array, descriptions: np.ndarray) -> np.ndarray:
    """(words, dimensions), from documents' `weighted` words and any (documents, dimensions) about them."""
    return sparse_product(csr_array(weights.T), centred(descriptions))


def context_sums(weights: csr_array, contexts: np.ndarray) -> np.ndarray:
    return unit_rows(sparse_product(weights, contexts))


def wording(weights: csr_array, word_keys: np.ndarray, axes: int) -> np.ndarray:
    """(documents, axes): places along the directions in which wording varies most, by subspace iteration.

    Documents return to unit length in each round, or a few near-copies could take an axis for themselves.
    """
    by_word = csr_array(weights.T)
    squares = by_word.power(2)
    directions = uniform(word_keys[:, None], np.arange(axes, dtype=np.uint64)[None, :]) - float32(0.5)
    places = centred(sparse_product(weights, directions))
    for _ in range(AXIS_ROUNDS):
        scales = 1 / np.maximum(row_lengths(places), float32(1e-6))[:, None]
        own = float32(SELF_DISCOUNT) * (squares @ scales) * directions
        directions = sparse_product(by_word, places * scales) - own
        places = centred(sparse_product(weights, directions))
        whitening, strengths = _whitening(places)
        places, directions = products(places, whitening), products(directions, whitening)
    return unit_rows(places * strengths ** float32(STRENGTH_POWER))


def _whitening(places: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Rows that turn the columns orthonormal, and how strong each new column was beside the strongest."""
    columns = np.ascontiguousarray(places.T)
    variances, directions = np.linalg.eigh(products(columns, columns).astype(float))
    real = variances > max(1e-5 * variances[-1], 1e-12)  # A tiny collection has fewer directions than axes.
    spreads = np.sqrt(np.where(real, variances, np.inf))
    strengths = np.where(real, spreads, 0) / max(np.sqrt(abs(variances[-1])), 1e-6)
    return (directions / spreads).T.astype(float32), strengths.astype(float32)
